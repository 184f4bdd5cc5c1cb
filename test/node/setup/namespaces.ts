/*
 * The node is rootless, and stays inside namespaces of its own. It creates, joins and writes none of the host's cgroups,
 * and can change no global sysctl. Its only link leads to the client's network namespace, so no traffic leaves them.
 */
import { chownSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Program } from "../../cluster/process.ts";
import { BALANCER_NETWORK, CLIENT_ADDRESS, NODE_ADDRESS, NODE_NAME } from "../layout.ts";
import { WITH_READ_ONLY_CGROUPS } from "./commands.ts";
import { ARCHIVES } from "./images.ts";
import { CONTAINERD_PROGRAMS, KUBERNETES_PROGRAMS } from "./machine.ts";

/** The node's users and groups, as the host sees them. The first is its root. */
export const NODE_IDS = { first: 2_000_000, count: 131_072 };

/** As the host's root. The node's users may not enter the home folder that holds the cache. */
const LEND_FOLDERS = `
while [ "$1" != -- ]; do mount --bind -o ro "$1" "$2"; shift 2; done; shift
exec "$@"`;

/** Only a process outside the new user namespace can map its ids. */
const AWAIT_IDS = 'echo unmapped; read -r _; exec "$@"';

/** The node's first process. When it ends, the kernel ends all the others. */
const INIT = `
if findmnt --noheadings --output VFS-OPTIONS --submounts /sys/fs/cgroup | grep -qv '^ro'; then
  echo "the host's cgroups are writable"; exit 1
fi
mount -t tmpfs tmpfs /run
mkdir /run/cgroup lib log
mount --rbind /sys/fs/cgroup /run/cgroup
mount -t sysfs sysfs /sys
mount --no-mtab --move /run/cgroup /sys/fs/cgroup
mount --bind lib /var/lib
mount --bind log /var/log
mount --make-rshared /
hostname ${NODE_NAME}

ip netns add client
ip link add eth0 type veth peer name eth0 netns client
ip address add ${NODE_ADDRESS}/24 dev eth0
ip -n client address add ${CLIENT_ADDRESS}/24 dev eth0
for link in lo eth0; do ip link set $link up; ip -n client link set $link up; done
ip route add default via ${CLIENT_ADDRESS}
ip -n client route add default via ${NODE_ADDRESS}
# An address that kube-proxy does not know yet fails at once.
ip route add unreachable ${BALANCER_NETWORK}.0/24
echo 1 >/proc/sys/net/ipv4/ip_forward
nsenter --net=/run/netns/client sh -c 'echo 0 >/proc/sys/net/ipv4/ip_forward'
echo started
exec catatonit -P`;

export interface Namespaces {
  /** Of the node's first process, as the host sees it. */
  readonly pid: number;
  stop(): Promise<void>;
}

export async function createNamespaces(folder: string): Promise<Namespaces> {
  chownSync(folder, NODE_IDS.first, NODE_IDS.first);
  const lent = { kubernetes: KUBERNETES_PROGRAMS, containerd: CONTAINERD_PROGRAMS, images: ARCHIVES };
  for (const name of Object.keys(lent)) mkdirSync(join(folder, name));
  const mounts = Object.entries(lent).flatMap(([name, source]) => [source, join(folder, name)]);
  const wrapper = new Program("the node's namespaces", [
    ...["setsid", "env", `--chdir=${folder}`, ...WITH_READ_ONLY_CGROUPS],
    ...["sh", "-ec", LEND_FOLDERS, "sh", ...mounts, "--"],
    ...["setpriv", `--reuid=${NODE_IDS.first}`, `--regid=${NODE_IDS.first}`, "--clear-groups"],
    ...["unshare", "--user", "sh", "-ec", AWAIT_IDS, "sh", "setpriv", "--pdeathsig=KILL"],
    ...["unshare", "--mount", "--net", "--pid", "--uts", "--ipc", "--fork", "--kill-child", "--mount-proc"],
    ...["sh", "-ec", INIT],
  ]);
  const proc = `/proc/${wrapper.child.pid}`;
  await wrapper.until(async () => wrapper.output.includes("unmapped"));
  for (const map of ["uid_map", "gid_map"])
    writeFileSync(`${proc}/${map}`, `0 ${NODE_IDS.first} ${NODE_IDS.count}`);
  wrapper.child.stdin.end("\n");
  await wrapper.until(async () => wrapper.output.includes("started"));
  const pid = Number(readFileSync(`${proc}/task/${wrapper.child.pid}/children`, "utf8"));
  return {
    pid,
    async stop() {
      if (wrapper.isRunning) process.kill(pid, "SIGKILL");
      await wrapper.exited;
    },
  };
}
