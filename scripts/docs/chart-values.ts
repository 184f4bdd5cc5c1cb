/* A value's description is the comment above it in values.yaml, where `helm show values` shows it too. */
import { readFileSync } from "node:fs";
import { isMap, type Node, type Pair, parseDocument, type Scalar, type YAMLMap } from "yaml";
import { code, type Page, page, table } from "./markdown.ts";

const CHART = new URL("../../deploy/helm/bulkhead/", import.meta.url);

interface Schema {
  readonly $ref?: string;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly definitions?: Readonly<Record<string, Schema>>;
}

interface Value {
  readonly name: string;
  readonly description: string;
  /** Absent for a map that is written over several lines, whose keys are values of their own. */
  readonly shownDefault: string | undefined;
}

export function chartValuesPage(
  source = readFileSync(new URL("values.yaml", CHART), "utf8"),
  schema: Schema = JSON.parse(readFileSync(new URL("values.schema.json", CHART), "utf8")),
): Page {
  const values = valuesIn(parseDocument(source).contents as YAMLMap, source, "");
  const rows = values
    .filter(({ description, shownDefault }) => description || shownDefault !== undefined)
    .map(({ name, shownDefault, description }) => [
      code(name),
      shownDefault === undefined ? "" : code(shownDefault),
      withLinks(description),
    ]);
  const body = `
# Chart values

These are the values of the Helm chart in \`deploy/helm/bulkhead\`. A dot in a name stands for one level of nesting, as in \`--set envoy.replicas=3\`.
[Installing](../platform-teams/install.md) shows how to use them.

${table(["Value", "Default", "Meaning"], rows)}`;
  const leaves = values.filter(({ shownDefault }) => shownDefault !== undefined);
  const isListed = (name: string): boolean =>
    leaves.some((leaf) => `${name}.`.startsWith(`${leaf.name}.`) || leaf.name.startsWith(`${name}.`));
  return page("chart-values.md", body, [
    ...leaves.flatMap(({ name, description }) => (description ? [] : name)),
    ...namesIn(schema, schema, "").filter((name) => !isListed(name)),
  ]);
}

function valuesIn(map: YAMLMap, source: string, prefix: string): Value[] {
  return (map.items as Pair<Scalar, Node>[]).flatMap(({ key, value }) => {
    const name = `${prefix}${key.value}`;
    const description = commentAbove(source, key.range?.[0] ?? 0);
    if (isMap(value) && !value.flow)
      return [{ name, description, shownDefault: undefined }, ...valuesIn(value, source, `${name}.`)];
    return { name, description, shownDefault: JSON.stringify(value?.toJSON() ?? null) };
  });
}

function commentAbove(source: string, offset: number): string {
  const lines = source
    .slice(0, offset)
    .split("\n")
    .slice(0, -1)
    .map((line) => line.trim());
  return lines
    .slice(lines.findLastIndex((line) => !line.startsWith("#")) + 1)
    .map((line) => line.replace(/^#\s*/, ""))
    .join(" ");
}

/** A comment names a page by its path in the repository. */
function withLinks(text: string): string {
  return text.replaceAll(/\bdocs\/((?:[\w-]+\/)*([\w-]+\.md)(?:#[\w-]+)?)/g, "[$2](../$1)");
}

/** Every value that the schema names. */
function namesIn(schema: Schema, root: Schema, prefix: string): string[] {
  const { properties = {} } = root.definitions?.[schema.$ref?.split("/").at(-1) ?? ""] ?? schema;
  return Object.entries(properties).flatMap(([name, member]) => [
    prefix + name,
    ...namesIn(member, root, `${prefix}${name}.`),
  ]);
}
