import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { configurationPage } from "./configuration-page.ts";

test("docs/reference/configuration.md is current; `npm run generate:docs` writes it", () => {
  expect(readFileSync(new URL("../docs/reference/configuration.md", import.meta.url), "utf8")).toBe(
    configurationPage(),
  );
});
