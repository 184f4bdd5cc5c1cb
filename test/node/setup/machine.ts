/* What the real node needs of this machine, and the programs that it is made of. */
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { fromDistribution } from "../../cluster/distribution.ts";
import { installGatewayCrds } from "../../cluster/gateway-crds.ts";
import { CACHE, DEFAULT_ENVOY, installPrograms, programPath } from "../../cluster/programs.ts";

export const KUBERNETES_PROGRAMS = dirname(programPath("kubectl"));
export const CONTAINERD_PROGRAMS = join(CACHE, "containerd/usr/bin");
export const CNI_PLUGINS = "/usr/lib/cni";

/** By the command that each gives. None of them has a service. */
const DEBIAN_PACKAGES = {
  git: "git",
  runc: "runc",
  buildah: "buildah",
  catatonit: "catatonit",
  conntrack: "conntrack",
  debootstrap: "debootstrap",
  iptables: "iptables",
  [`${CNI_PLUGINS}/ptp`]: "containernetworking-plugins",
};

/** Installs what is missing, or throws an error that says what this machine lacks. */
export async function prepareMachine(): Promise<void> {
  if (process.getuid() !== 0)
    throw new Error("this needs root, to build images and to give the node a range of user ids");
  if (!existsSync("/etc/debian_version"))
    throw new Error("this needs Debian 12, for its packages of containerd, runc and buildah");
  if (availableParallelism() < 2)
    throw new Error("this needs two cores, for the CPU that the chart's Pods request");
  for (const [command, name] of Object.entries(DEBIAN_PACKAGES))
    if (!fromDistribution([command], name)) throw new Error(`could not install Debian's package ${name}`);
  checkKernel();
  await installPrograms([DEFAULT_ENVOY]);
  await installGatewayCrds();
  if (!existsSync(CONTAINERD_PROGRAMS)) unpackContainerd();
}

function checkKernel(): void {
  const needs = {
    "user, mount, network and PID namespaces": "mount -t proc proc /proc",
    "veth links": "ip link add eth0 type veth peer name eth1",
    "NAT with iptables": "iptables -t nat -A OUTPUT -p tcp -j DNAT --to-destination 127.0.0.1",
    "overlayfs in a user namespace":
      "mount -t tmpfs tmpfs /run; cd /run; mkdir l u w m; mount -t overlay -o lowerdir=l,upperdir=u,workdir=w overlay m",
  };
  for (const [need, script] of Object.entries(needs)) {
    const flags = ["--user", "--map-root-user", "--mount", "--net", "--pid", "--fork"];
    const { status, stderr } = spawnSync("unshare", [...flags, "sh", "-ec", script]);
    if (status !== 0) throw new Error(`this needs a kernel that allows ${need}: ${stderr}`);
  }
}

/** Installing the package would start containerd as a service of this machine. */
function unpackContainerd(): void {
  const partial = join(CACHE, `containerd.${process.pid}`);
  mkdirSync(partial);
  try {
    const script =
      "apt-get update -qq; apt-get download -qq containerd; dpkg --extract containerd_*.deb files";
    execFileSync("sh", ["-ec", script], { cwd: partial, stdio: "inherit" });
    renameSync(join(partial, "files"), join(CACHE, "containerd"));
  } finally {
    rmSync(partial, { recursive: true });
  }
}
