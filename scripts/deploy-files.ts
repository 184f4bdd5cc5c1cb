/* The files under deploy/ that are generated. */
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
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

/** The chart with its defaults, for plain kubectl. */
export function manifests(): Map<string, string> {
  const args = ["template", "bulkhead", `${DEPLOY}helm/bulkhead`, "--namespace=bulkhead"];
  return new Map([
    ["manifests/bulkhead.yaml", NAMESPACE + execFileSync(programPath("helm"), args, { encoding: "utf8" })],
  ]);
}
