import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { crdFiles, crdsAsYaml, customResourceDefinitions } from "./crds.ts";

test("deploy/crds is current; if not, run `npm run generate:crds`", () => {
  const folder = new URL("../../deploy/crds/", import.meta.url);
  const onDisk = readdirSync(folder).map((name) => [name, readFileSync(new URL(name, folder), "utf8")]);
  expect(Object.fromEntries(onDisk)).toEqual(Object.fromEntries(crdFiles()));
});

test("the YAML reads back as the definitions, with no alias", () => {
  const documents = parseAllDocuments(crdsAsYaml(), { version: "1.1" });
  expect(documents.map((document) => document.toJS({ maxAliasCount: 0 }))).toEqual(
    customResourceDefinitions(),
  );
});
