import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import type { Scenario } from "./pair.ts";

const KINDS = ["HTTPProxy", "Ingress", "TLSCertificateDelegation"];

/** A scenario for each file that routes something. Workloads and ordinary Services are left out, since test backends replace them. */
export function scenariosIn(folder: string): Scenario[] {
  const names = (readdirSync(folder, { recursive: true }) as string[])
    .filter((name) => /\.ya?ml$/.test(name))
    .sort();
  return names.flatMap((name) => {
    const objects = parseAllDocuments(readFileSync(join(folder, name), "utf8"))
      .map((document) => document.toJS())
      .filter((object) => KINDS.includes(object?.kind) || object?.spec?.type === "ExternalName")
      .map((object) => ({ ...object, metadata: { namespace: "default", ...object.metadata } }));
    return objects.length > 0 ? [{ name, objects }] : [];
  });
}
