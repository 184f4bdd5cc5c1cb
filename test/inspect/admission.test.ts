/* `check` against kubectl's YAML and Gateway API's own CRDs. test/survival/tenants.test.ts holds it against the API server. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { schemaOf } from "../../src/inspect/admission/kinds.ts";
import { readText } from "../../src/inspect/manifests/index.ts";
import { run } from "../cluster/bulkhead.ts";
import { gatewayCrdFolder } from "../cluster/gateway-crds.ts";
import { programPath } from "../cluster/programs.ts";
import { useFiles } from "../support/files.ts";

const write = useFiles();

test("YAML is read as kubectl reads it", async () => {
  const words =
    "yes No ON off y N True nULL ~ 0755 0o17 089 0x1F 0b11 1_000 +1 -0 1e3 1. .5 1.5e+2 1:30 2024-01-01 1.2.3 0x 1e = '1' !!str\u00a01 !!int\u00a0'7'";
  const lines = words.split(" ").map((word, index) => `  k${index}: ${word.replace("\u00a0", " ")}`);
  const merges =
    "  a: &a {x: 1, z: 2}\n  b: &b {x: 3}\n  c: {x: 0, <<: *a}\n  d: {<<: [*b, *a], z: 9}\n  on: 1\n  text: >-\n    a\n    b\n";
  const text = `apiVersion: a/v1\nkind: Thing\nmetadata: {name: a}\nspec:\n${lines.join("\n")}\n${merges}`;
  const { stdout, stderr } = await run(programPath("kubectl"), [
    "label",
    "--local",
    "-o",
    "json",
    "-f",
    write("in.yaml", text),
    "a=b",
  ]);
  expect(stderr).toBe("");
  expect(readText(text, "in.yaml").manifests[0].raw.spec).toEqual(JSON.parse(stdout).spec);
});

const FACTS = [
  "type",
  "enum",
  "default",
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "maxProperties",
];

/** One line for each fact about each field. */
function factsOf(shape, at = "spec"): string[] {
  const sorted = (value) =>
    JSON.stringify(value, (_key, one) =>
      one?.constructor === Object ? Object.fromEntries(Object.entries(one).sort()) : one,
    );
  const below = { ...shape.properties, "[]": shape.items, "{}": shape.additionalProperties };
  return [
    ...FACTS.flatMap((fact) =>
      shape[fact] === undefined || (shape[fact] === 0 && fact !== "minimum")
        ? []
        : `${at} ${fact} ${sorted(fact === "enum" ? shape.enum.toSorted() : shape[fact])}`,
    ),
    ...(shape.required ?? []).map((name) => `${at} requires ${name}`),
    ...Object.entries(below).flatMap(([name, member]) => (member ? factsOf(member, `${at}.${name}`) : [])),
  ];
}

const folder = gatewayCrdFolder("v1.7.0", "experimental");
const crds = readdirSync(folder)
  .map((name) => parse(readFileSync(join(folder, name), "utf8")).spec)
  .filter(({ group }) => group === "gateway.networking.k8s.io");

test.for(
  crds.map(({ names, versions }) => ({
    kind: names.kind,
    schema: versions.find(({ name }) => name === "v1").schema.openAPIV3Schema,
  })),
)("the shape of a $kind is that of its CRD", ({ kind, schema }) => {
  const [ours, theirs] = [schemaOf(kind, "v1"), schema].map(({ properties }) => factsOf(properties.spec));
  expect({
    extra: ours.filter((fact) => !theirs.includes(fact)),
    lacking: theirs.filter((fact) => !ours.includes(fact)),
  }).toEqual({ extra: [], lacking: [] });
});
