import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Runs a command to its end, and returns what it printed. An error quotes that. */
export async function run([command, ...args]: readonly string[], options = {}): Promise<string> {
  try {
    const { stdout } = await promisify(execFile)(command, args, { maxBuffer: 256 * 1024 ** 2, ...options });
    return stdout.trim();
  } catch (error) {
    throw new Error(`${error.message}\n${String(error.stdout ?? "").slice(-4000)}`);
  }
}

/**
 * The start of a command that runs the rest where the host's cgroups are read-only. Even with cgroups disabled,
 * containerd's shim opens the memory cgroup that it inherits for writing. `bind` keeps the change to this mount namespace.
 */
export const WITH_READ_ONLY_CGROUPS = [
  ...["unshare", "--mount", "--propagation", "private", "sh", "-ec"],
  `for target in $(findmnt --raw --noheadings --output TARGET --submounts /sys/fs/cgroup); do
    mount -o remount,bind,ro "$target"
  done
  exec "$@"`,
  "sh",
];
