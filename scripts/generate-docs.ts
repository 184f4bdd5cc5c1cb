/** Writes docs/reference/configuration.md from the schema of the configuration file and from the commands' flags, and the table of ingress-nginx's annotations. */
import { writeFileSync } from "node:fs";
import { ANNOTATIONS_PAGE, annotationsPage } from "./annotations-page.ts";
import { configurationPage } from "./configuration-page.ts";

writeFileSync(new URL("../docs/reference/configuration.md", import.meta.url), configurationPage());
writeFileSync(ANNOTATIONS_PAGE, annotationsPage());
