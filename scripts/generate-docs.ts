/** Writes the generated pages of docs/reference, and the table of ingress-nginx's annotations. */
import { mkdirSync, writeFileSync } from "node:fs";
import { ANNOTATIONS_PAGE, annotationsPage } from "./annotations-page.ts";
import { REFERENCE, referencePages } from "./docs/index.ts";

mkdirSync(new URL("api/", REFERENCE), { recursive: true });
for (const { path, text, undescribed } of await referencePages()) {
  writeFileSync(new URL(path, REFERENCE), text);
  if (undescribed.length > 0) console.error(`${path} has no description of: ${undescribed.join(", ")}`);
}
writeFileSync(ANNOTATIONS_PAGE, annotationsPage());
