/* Renders the chart with no cluster, as Argo CD and `helm template` do. */
import { cpSync, mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, parseAllDocuments, stringify } from "yaml";
import { DEPLOY } from "../../scripts/deploy-files.ts";
import { parseConfigFile } from "../../src/config/file.ts";
import { run } from "../cluster/bulkhead.ts";
import { programPath } from "../cluster/programs.ts";
import { sandboxFolder } from "../cluster/sandbox.ts";

export const CHART = `${DEPLOY}helm/bulkhead`;
export const VALUES_FILES = readdirSync(CHART).filter((name) => name.startsWith("values-"));

export const sets = (values: readonly string[]) => values.map((value) => `--set=${value}`);
export const objectsIn = (yaml: string) =>
  parseAllDocuments(yaml).flatMap((document) => document.toJS() ?? []);

export async function template(chart: string, ...flags: string[]): Promise<string> {
  const { code, stdout, stderr } = await run(programPath("helm"), ["template", "edge", chart, ...flags]);
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

/** Takes values as for `--set`, and Helm's own flags. The CRDs are slow to parse, so they come only on request. */
export async function render(...values: string[]) {
  const flags = values.map((value) => (value.startsWith("--") ? value : `--set=${value}`));
  return objectsIn(await template(CHART, "--set=crds.install=false", ...flags));
}

export const find = (objects, kind: string, name: string) =>
  objects.find((object) => object.kind === kind && object.metadata.name === name);

export const podsOf = (objects) => objects.flatMap(({ spec }) => spec?.template?.spec ?? []);

/** The configuration file, as the controller reads it. It throws if the controller would not start. */
export function configOf(objects) {
  const text = find(objects, "ConfigMap", "edge-controller").data["bulkhead.yaml"];
  parseConfigFile(text, "bulkhead.yaml");
  return parse(text);
}

/** A chart with no templates of its own. With dependencies, it has a copy of ours as its subchart. */
export function emptyChart(name: string, values: object, dependencies: object[] = []): string {
  const folder = join(mkdtempSync(join(sandboxFolder(), "chart-")), name);
  mkdirSync(folder);
  const ours = dependencies.map((fields) => ({ name: "bulkhead", version: "*", ...fields }));
  writeFileSync(
    join(folder, "Chart.yaml"),
    stringify({ apiVersion: "v2", name, version: "0.1.0", dependencies: ours }),
  );
  writeFileSync(join(folder, "values.yaml"), stringify(values));
  if (ours.length > 0) cpSync(CHART, join(folder, "charts/bulkhead"), { recursive: true });
  return folder;
}
