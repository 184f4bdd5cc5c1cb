import { closeSync, type FSWatcher, openSync, readFileSync, statSync, watch } from "node:fs";

/** What a container prints. It is a file, since Envoy cannot open /dev/stdout on a socket. */
export class Log {
  /** How large the file was at each time that it grew. */
  private readonly marks: { at: number; size: number }[] = [];
  private watcher: FSWatcher | undefined;

  constructor(private readonly path: string) {}

  /** Gives `use` a descriptor to write to. */
  appendWith<Result>(use: (descriptor: number) => Result): Result {
    const descriptor = openSync(this.path, "a");
    this.watcher ??= watch(this.path, { persistent: false }, () =>
      this.marks.push({ at: Date.now(), size: statSync(this.path).size }),
    );
    try {
      return use(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }

  since(time = 0): string {
    if (this.marks.length === 0) return "";
    return readFileSync(this.path)
      .subarray(this.marks.findLast(({ at }) => at < time)?.size ?? 0)
      .toString();
  }

  close(): void {
    this.watcher?.close();
  }
}
