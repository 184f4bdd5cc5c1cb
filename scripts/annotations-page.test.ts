import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ANNOTATIONS_PAGE, annotationsPage } from "./annotations-page.ts";

test("the table in docs/platform-teams/from-ingress-nginx.md is current; `npm run generate:docs` writes it", () => {
  expect(readFileSync(ANNOTATIONS_PAGE, "utf8")).toBe(annotationsPage());
});
