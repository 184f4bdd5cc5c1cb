import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

const KEPT_OUTPUT = 2_000_000;

/** A program that runs in the background, with what it has printed. */
export class Program {
  readonly child: ChildProcess;
  readonly exited: Promise<number | null>;
  output = "";

  constructor(
    readonly name: string,
    [command, ...args]: readonly string[],
    env: Record<string, string> = {},
  ) {
    this.child = spawn(command, args, { env: { ...process.env, ...env } });
    this.exited = once(this.child, "close").then(([code]) => code);
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream?.on("data", (chunk) => {
        this.output += chunk;
        if (this.output.length > 2 * KEPT_OUTPUT) this.output = this.output.slice(-KEPT_OUTPUT);
      });
    }
  }

  get isRunning(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  stop(signal: NodeJS.Signals = "SIGKILL"): Promise<number | null> {
    this.signal(signal);
    return this.exited;
  }

  /** Waits for a sign of life, and shows the program's output if none comes. */
  async until(isUp: () => Promise<boolean>, seconds = 60): Promise<void> {
    const deadline = Date.now() + seconds * 1000;
    while (!(await isUp().catch(() => false))) {
      if (!this.isRunning || Date.now() > deadline)
        throw new Error(`${this.name} did not start:\n${this.output.slice(-4000)}`);
      await sleep(50);
    }
  }
}

// Below the range that the kernel hands out. The sandbox has no other programs, and test files run one at a time.
let nextPort = 20_000;

export function freePort(): number {
  return nextPort++;
}
