/* Shows that the node has left the host as it was. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { run } from "./commands.ts";
import { NODE_IDS } from "./namespaces.ts";

/** The kernel moves these by itself. */
const COUNTERS = ["/proc/sys/kernel/ns_last_pid", "/proc/sys/kernel/perf_event_max_sample_rate"];

/** A line for each cgroup, address, route and sysctl. */
export async function describeHost(): Promise<string[]> {
  const addresses = await run(["ip", "-brief", "address"]);
  const routes = await run(["ip", "route", "show", "table", "all"]);
  return [
    ...cgroups().map((path) => `cgroup ${path}`),
    ...addresses.split("\n").map((line) => `address ${line}`),
    ...routes.split("\n").map((line) => `route ${line.replace(/ expires \S+/, "")}`),
    ...sysctls(),
  ];
}

export function differences(before: readonly string[], after: readonly string[]): string[] {
  return [
    ...before.filter((line) => !after.includes(line)).map((line) => `gone: ${line}`),
    ...after.filter((line) => !before.includes(line)).map((line) => `new: ${line}`),
  ];
}

/** The node's processes that are in any cgroup but those that they inherited from us. */
export function movedProcesses(): string[] {
  const inherited = readFileSync("/proc/self/cgroup", "utf8");
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && isOwnedByNode(`/proc/${name}`))
    .map((pid) => ({ pid, cgroup: unlessGone(() => readFileSync(`/proc/${pid}/cgroup`, "utf8")) }))
    .filter(({ pid, cgroup }) => cgroup && cgroup !== inherited && !isExiting(pid))
    .map(({ pid, cgroup }) => `moved: process ${pid} to ${cgroup}`);
}

/** In cgroup v1, a process that is exiting shows the root cgroup. It has given up its memory by then. */
function isExiting(pid: string): boolean {
  return !unlessGone(() => readFileSync(`/proc/${pid}/cmdline`, "utf8"));
}

/**
 * Whatever started this command may start others beside it, each in a new cgroup. Those are left out,
 * unless they are the node's: a cgroup belongs to the user who made it.
 */
function cgroups(): string[] {
  const parents = readFileSync("/proc/self/cgroup", "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(":"))
    .filter(([, , path]) => dirname(path) !== "/")
    .map(([, controller, path]) => join("/sys/fs/cgroup", controller.replace("name=", ""), dirname(path)));
  const isNeighbour = (path: string) => parents.includes(dirname(path)) && !isOwnedByNode(path);
  return entriesUnder("/sys/fs/cgroup")
    .filter(({ isFolder, path }) => isFolder && !isNeighbour(path))
    .map(({ path }) => path);
}

function sysctls(): string[] {
  const isSetting = (path: string) => (statSync(path).mode & 0o600) === 0o600 && !COUNTERS.includes(path);
  return entriesUnder("/proc/sys")
    .filter(({ isFolder, path }) => !isFolder && isSetting(path))
    .map(({ path }) => `sysctl ${path} = ${unlessGone(() => readFileSync(path, "utf8").trim())}`);
}

function entriesUnder(folder: string): { path: string; isFolder: boolean }[] {
  return (unlessGone(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    const [path, isFolder] = [join(folder, entry.name), entry.isDirectory()];
    return [{ path, isFolder }, ...(isFolder ? entriesUnder(path) : [])];
  });
}

function isOwnedByNode(path: string): boolean {
  const owner = unlessGone(() => statSync(path).uid);
  return owner >= NODE_IDS.first && owner < NODE_IDS.first + NODE_IDS.count;
}

/** Processes and cgroups may end while they are read, and a sysctl that has no value cannot be read. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
