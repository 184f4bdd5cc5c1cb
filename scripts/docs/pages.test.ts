import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { chartValuesPage } from "./chart-values.ts";
import { REFERENCE, referencePages } from "./index.ts";

const pages = await referencePages();

test.for(pages)("docs/reference/$path is current; `npm run generate:docs` writes it", ({ path, text }) => {
  expect(readFileSync(new URL(path, REFERENCE), "utf8")).toBe(text);
});

test.for(pages)("everything in $path has a description at its source", ({ undescribed }) => {
  expect(undescribed).toEqual([]);
});

test("no page is left of a kind that is gone", () => {
  const files = readdirSync(new URL("api/", REFERENCE)).map((file) => `api/${file}`);
  expect(pages.map(({ path }) => path)).toEqual(expect.arrayContaining(files));
});

test("a chart value is found out if it has no comment, or is only in the schema", () => {
  const values =
    "# A group.\nenvoy:\n  # One | two.\n  kind: x\n  bare: 1 # late\n\n# Ports.\nports: { http: 80 }\n";
  const properties = {
    envoy: { properties: { kind: {}, hidden: {} } },
    ports: { properties: { https: {} } },
  };
  const { text, undescribed } = chartValuesPage(values, { properties });
  expect(undescribed).toEqual(["envoy.bare", "envoy.hidden"]);
  expect(text).toContain('| `envoy.kind` | `"x"` | One \\| two. |');
});
