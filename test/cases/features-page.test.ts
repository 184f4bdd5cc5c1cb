/* docs/reference/features.md names only what exists, and leaves out no policy, filter or field of a route. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { customResourceDefinitions } from "../../src/api/crds.ts";
import { policyFields } from "../../src/api/route-policy/spec.ts";
import { KNOWN_ANNOTATIONS } from "../../src/dag/ingress/annotations.ts";
import { ROWS } from "../../src/dag/ingress/nginx/table.ts";

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

const [heads, , ...rows] = read("docs/reference/features.md")
  .split("\n")
  .filter((line) => line.startsWith("|") && !line.startsWith("| **"))
  .map((line) => line.split("|").map((cell) => cell.trim()));
const namesIn = (column: string) =>
  rows.flatMap((cells) => [...cells[heads.indexOf(column)].matchAll(/`(.*?)`/g)].map(([, name]) => name));

/** The path of each field, with every shorter ending of it, and each value of an enum. */
function namesOf(schema, path: string[] = []): string[] {
  const { properties = {}, enum: values = [] } = schema.items ?? schema;
  const below = Object.entries(properties).flatMap(([name, field]) => namesOf(field, [...path, name]));
  return [...path.map((_, start) => path.slice(start).join(".")), ...values, ...below];
}

const specOf = (kind: string) =>
  customResourceDefinitions().find(({ spec }) => spec.names.kind === kind).spec.versions[0].schema
    .openAPIV3Schema.properties.spec;
const gatewayApi = JSON.parse(read("schemas/gateway-api.json"));
const INGRESS_FIELDS = ["rules.host", "pathType", "ImplementationSpecific", "tls.secretName"];

test.for(
  Object.entries({
    HTTPProxy: namesOf(specOf("HTTPProxy")),
    RoutePolicy: namesOf(specOf("RoutePolicy")),
    Ingress: [
      ...INGRESS_FIELDS,
      ...[...KNOWN_ANNOTATIONS].map((name) => name.replace("projectcontour.io/", "")),
    ],
    "Ingress, nginx class": [
      ...INGRESS_FIELDS,
      ...[...ROWS].filter(([, { support }]) => ["exact", "rough"].includes(support)).map(([name]) => name),
    ],
    "Gateway API": Object.entries(gatewayApi).flatMap(([key, schema]) => [
      key.split(" ")[0],
      ...namesOf(schema),
    ]),
  }),
)("each name in the column %s exists", ([column, known]) => {
  expect(namesIn(column).length).toBeGreaterThan(5);
  expect(namesIn(column).filter((name) => !known.includes(name))).toEqual([]);
});

test("each field of a RoutePolicy, of an HTTPProxy's host and route, and each filter has a row", () => {
  const { virtualhost, routes } = specOf("HTTPProxy").properties;
  const { filters } = gatewayApi["HTTPRoute v1"].properties.spec.properties.rules.items.properties;
  const missing = (column: string, names: string[]) =>
    names.filter((name) => !namesIn(column).some((listed) => listed.split(".")[0] === name));
  expect(missing("RoutePolicy", Object.keys(policyFields.shape))).toEqual([]);
  expect(
    missing("HTTPProxy", Object.keys({ ...virtualhost.properties, ...routes.items.properties })),
  ).toEqual([]);
  // That one names a RoutePolicy, and is no feature by itself.
  expect(missing("Gateway API", filters.items.properties.type.enum)).toEqual(["ExtensionRef"]);
});

test("a row that has a RoutePolicy field says `no` for no API, and only such a row says `policy`", () => {
  const isWrong = (cells: string[]) => cells.includes(cells[heads.indexOf("RoutePolicy")] ? "no" : "policy");
  expect(rows.filter(isWrong)).toEqual([]);
});
