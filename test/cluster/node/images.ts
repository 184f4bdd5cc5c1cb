/* The stub for each image: the files that it contains, and its environment. */
import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { DEFAULT_ENVOY, envoyPath } from "../programs.ts";

const CHECKOUT = fileURLToPath(new URL("../../../", import.meta.url));

export interface Image {
  /** Arguments for bubblewrap. */
  readonly files: readonly string[];
  readonly env: Record<string, string>;
  /** For a container that names no command. */
  readonly entrypoint?: readonly string[];
}

const readOnly = (source: string, target = source): string[] => ["--ro-bind", source, target];
const system = ["/usr", "/bin", "/lib", "/lib64", "/proc", "/sys"]
  .filter((path) => existsSync(path))
  .flatMap((path) => readOnly(path));

const programs = new Map<string, string>();

/** Runs one program in place of every image whose name contains this text. */
export function addImage(part: string, program: string): void {
  programs.set(part, program);
}

export function imageNamed(name: string): Image {
  const [, program] = [...programs].find(([part]) => name.includes(part)) ?? [];
  if (program)
    return { files: [...system, ...readOnly(program, "/program")], env: {}, entrypoint: ["/program"] };
  if (/^(docker\.io\/)?envoyproxy\/envoy:/.test(name)) {
    return {
      files: [...system, ...readOnly(envoyPath(DEFAULT_ENVOY), "/opt/bin/envoy")],
      env: { PATH: "/opt/bin" },
    };
  }
  if (!/(^|\/)bulkhead:/.test(name)) throw new Error(`the local node has no image ${name}`);
  const node = realpathSync(process.execPath);
  const files = [
    ...system,
    ...readOnly(dirname(dirname(node))),
    ...["package.json", "node_modules", "protos", "schemas", "dist"].flatMap((path) =>
      readOnly(join(CHECKOUT, path), `/app/${path}`),
    ),
    ...["--symlink", "../dist/cli/main.js", "/app/bin/bulkhead"],
  ];
  return { files, env: { PATH: `/app/bin:${dirname(node)}` } };
}
