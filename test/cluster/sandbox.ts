/*
 * The local cluster lives in network and PID namespaces of its own. No traffic can leave them, and
 * when the first process in them ends, the kernel ends all the others.
 */
import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CACHE } from "./programs.ts";

/** The sandbox's own address on the bridge that Envoys are plugged into. */
export const GATEWAY = "10.77.0.1";
/** Pod addresses. The API server refuses 127.0.0.0/8 in an EndpointSlice, so this range is put on `lo`. */
export const POD_NETWORK = "10.88";

export const SERVICE_NETWORK = "10.96";
export const BALANCER_NETWORK = "10.99";

const NETWORK = `set -e
ip link set lo up
ip address add ${POD_NETWORK}.0.1/16 dev lo
ip address add ${SERVICE_NETWORK}.0.1/16 dev lo
ip address add ${BALANCER_NETWORK}.0.1/16 dev lo
ip link add br0 address 02:00:00:00:00:01 type bridge
ip address add ${GATEWAY}/16 dev br0
ip link set br0 up
set +e
"$@"`;

const NAMESPACES = ["--net", "--pid", "--fork", "--kill-child"];

/** Being root is not enough in many containers, and a user namespace is not allowed on some hosts. */
function unshareFlags(): string[] {
  // Some containers forbid a new /proc too. Only Pods and the benchmark need one.
  const choices = [["--mount-proc"], []].flatMap((proc) =>
    [[], ["--user", "--map-root-user"]].map((user) => [...user, ...NAMESPACES, ...proc]),
  );
  const usable = choices.find(
    (flags) => spawnSync("unshare", [...flags, "ip", "link", "set", "lo", "up"]).status === 0,
  );
  if (usable) return usable;
  throw new Error(
    "this user may not make a network namespace. Run as root, or allow user namespaces " +
      "(on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0)",
  );
}

/** A folder for the sandbox's files. It is removed when this process exits. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "bulkhead-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

/** Runs a command in a new sandbox, and returns its exit code. A signal to us ends it, and returns `onSignal`. */
export async function runInSandbox(
  command: readonly string[],
  folder: string,
  onSignal: number,
): Promise<number> {
  const env = { ...process.env, BULKHEAD_SANDBOX: folder, BULKHEAD_CACHE: CACHE, TMPDIR: folder };
  // In a session of its own, so that Ctrl-C reaches only us, and the programs do not complain as they fall.
  const child = spawn(
    "setpriv",
    ["--pdeathsig=KILL", "unshare", ...unshareFlags(), "sh", "-c", NETWORK, "sh", ...command],
    {
      env,
      stdio: ["ignore", "inherit", "inherit"],
      detached: true,
    },
  );
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill("SIGKILL"));
  const [code] = await once(child, "exit");
  return code ?? onSignal;
}

/** The folder of the sandbox that we are in. */
export function sandboxFolder(): string {
  const folder = process.env.BULKHEAD_SANDBOX;
  if (!folder) throw new Error("The local cluster runs only in its sandbox. Use `npm test -- <filter>`.");
  return folder;
}

/** The start of a command that runs the rest in a network namespace of its own, once `plugIn` has been called. */
export function inOwnNetwork(address: string): string[] {
  const script = `set -e; echo; read -r _
ip link set lo up; ip address add ${address}/16 dev eth0; ip link set eth0 up; ip route add default via ${GATEWAY}
exec "$@"`;
  return ["unshare", "--net", "sh", "-c", script, "sh"];
}

export async function plugIn(child: ChildProcess): Promise<void> {
  const link = `veth${child.pid}`;
  if (child.stdout) await once(child.stdout, "data");
  execFileSync("ip", [
    "link",
    "add",
    link,
    "type",
    "veth",
    "peer",
    "name",
    "eth0",
    "netns",
    String(child.pid),
  ]);
  execFileSync("ip", ["link", "set", link, "master", "br0", "up"]);
  // An earlier holder of the address may still be remembered.
  execFileSync("ip", ["neighbour", "flush", "dev", "br0"]);
  child.stdin?.end("\n");
}
