/** Writes the CRDs from the schemas in src/api, and then the plain manifests from the chart. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { installPrograms } from "../test/cluster/programs.ts";
import { crdCopies, DEPLOY, manifests } from "./deploy-files.ts";

await installPrograms([]);
for (const generate of [crdCopies, manifests]) {
  for (const [path, content] of generate()) {
    mkdirSync(dirname(DEPLOY + path), { recursive: true });
    writeFileSync(DEPLOY + path, content);
  }
}
