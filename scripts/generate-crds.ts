/** Writes deploy/crds from the schemas in src/api. */
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { crdFiles } from "../src/api/crds.ts";

const folder = new URL("../deploy/crds/", import.meta.url);
const files = crdFiles();

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
for (const [name, yaml] of files) writeFileSync(new URL(name, folder), yaml);
