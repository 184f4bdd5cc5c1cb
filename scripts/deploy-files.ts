/* The files under deploy/ that are generated. */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseDocument } from "yaml";
import { crdFiles } from "../src/api/crds.ts";
import { programPath } from "../test/cluster/programs.ts";

export const DEPLOY = fileURLToPath(new URL("../deploy/", import.meta.url));

const NAMESPACE = `# Generated from the chart by \`npm run generate:deploy\`.
apiVersion: v1
kind: Namespace
metadata:
  name: bulkhead
  labels:
    pod-security.kubernetes.io/enforce: restricted
`;

/** By their paths under deploy/. A chart can read only the files inside it, so it has a copy. */
export function crdCopies(): Map<string, string> {
  const folders = ["crds", "helm/bulkhead/files"];
  return new Map(
    folders.flatMap((folder) => [...crdFiles()].map(([name, yaml]) => [`${folder}/${name}`, yaml] as const)),
  );
}

export function manifests(): Map<string, string> {
  return new Map([["manifests/bulkhead.yaml", manifestsOf(`${DEPLOY}helm/bulkhead`)]]);
}

/** A chart with its defaults, for plain kubectl. */
export function manifestsOf(chart: string): string {
  return NAMESPACE + helm("template", "bulkhead", chart, "--namespace=bulkhead");
}

/** Changes this copy of the chart to use that image, packages it into the folder, and returns the package's path. */
export function packageChart(copy: string, image: string, version: string, folder: string): string {
  const values = parseDocument(readFileSync(join(copy, "values.yaml"), "utf8"));
  values.setIn(["image", "repository"], image);
  writeFileSync(join(copy, "values.yaml"), values.toString({ lineWidth: 0 }));
  helm("package", copy, `--version=${version}`, `--app-version=${version}`, `--destination=${folder}`);
  return join(folder, `bulkhead-${version}.tgz`);
}

function helm(...args: string[]): string {
  return execFileSync(programPath("helm"), args, { encoding: "utf8", maxBuffer: 2 ** 26 });
}
