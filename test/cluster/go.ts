/* Programs that are built from Go modules, and cached outside the checkout. */
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { CACHE, condaEnvironment, sha256 } from "./programs.ts";

/** The modules need a newer Go than conda-forge has. Any Go can fetch one, as a module. */
const TOOLCHAIN = "go1.27.3";

export class GoProgram {
  readonly path: string;
  private readonly source: string;

  /** `command` and `target` go before and after the output flag. */
  constructor(
    private readonly name: string,
    module: URL,
    private readonly target: string,
    private readonly command = ["build"],
  ) {
    this.source = fileURLToPath(module);
    const files = readdirSync(this.source)
      .sort()
      .map((file) => readFileSync(join(this.source, file), "utf8"));
    this.path = join(CACHE, `${name}-${sha256(files.join()).slice(0, 8)}`);
  }

  build(): void {
    if (existsSync(this.path)) return;
    const prefix = condaEnvironment("go", ["go-nocgo=1.26"]);
    console.error(`Building ${this.name} into ${this.path} (once, in a few minutes)`);
    mkdirSync(CACHE, { recursive: true });
    const partial = `${this.path}.${process.pid}`;
    const { GOROOT: _other, ...inherited } = process.env;
    const env = {
      ...inherited,
      PATH: [join(prefix, "bin"), process.env.PATH].join(delimiter),
      GOTOOLCHAIN: TOOLCHAIN,
      CGO_ENABLED: "0",
      GOFLAGS: "-buildvcs=false -mod=readonly",
    };
    const { status } = spawnSync(join(prefix, "bin", "go"), [...this.command, "-o", partial, this.target], {
      cwd: this.source,
      env,
      stdio: ["ignore", process.stderr, process.stderr],
    });
    if (status !== 0) throw new Error(`could not build ${this.name}`);
    renameSync(partial, this.path);
  }
}
