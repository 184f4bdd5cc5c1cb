import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { crdsAsYaml, customResourceDefinitions } from "./crds.ts";

test("the YAML reads back as the definitions, with no alias", () => {
  const documents = parseAllDocuments(crdsAsYaml(), { version: "1.1" });
  expect(documents.map((document) => document.toJS({ maxAliasCount: 0 }))).toEqual(
    customResourceDefinitions(),
  );
});
