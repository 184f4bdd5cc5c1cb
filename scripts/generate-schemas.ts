/** Writes schemas/ from Gateway API's CRDs. It downloads them once; the build does not need them. */
import { writeFileSync } from "node:fs";
import { installGatewayCrds } from "../test/cluster/gateway-crds.ts";
import { schemaFiles } from "./gateway-schemas.ts";

await installGatewayCrds();
for (const [name, content] of schemaFiles())
  writeFileSync(new URL(`../schemas/${name}`, import.meta.url), content);
