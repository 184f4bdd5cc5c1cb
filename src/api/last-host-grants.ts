/*
 * The last list of HostGrants, as a ConfigMap in our own namespace. It is used while we may not read the kind.
 * It outlives releases, so a change to this format needs a new key beside this one.
 */
import { gunzipSync, gzipSync } from "node:zlib";
import { type HostGrant, readHostGrant } from "./host-grant.ts";
import { fieldsOf, textOf } from "./lenient.ts";

export const LAST_HOST_GRANTS = "bulkhead-last-host-grants";

/** Compressed, since a ConfigMap holds 1 MiB at most. */
const ENTRY = "v1.json.gz";
const MAX_EXPANDED_BYTES = 64 * 1024 * 1024;

/** The grants as text that depends on nothing but their names and specs. */
export function describeGrants(grants: readonly HostGrant[]): string {
  const objects = grants.map(({ metadata: { name }, spec }) => ({ metadata: { name }, spec }));
  return JSON.stringify(objects.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1)));
}

export function grantsAsBinaryData(grants: readonly HostGrant[]): Record<string, string> {
  return { [ENTRY]: gzipSync(describeGrants(grants)).toString("base64") };
}

/** Returns undefined if the ConfigMap is damaged. */
export function readLastHostGrants(configMap: unknown): HostGrant[] | undefined {
  const compressed = Buffer.from(textOf(fieldsOf(fieldsOf(configMap).binaryData)[ENTRY]) ?? "", "base64");
  try {
    const objects: unknown = JSON.parse(
      gunzipSync(compressed, { maxOutputLength: MAX_EXPANDED_BYTES }).toString(),
    );
    return Array.isArray(objects) ? objects.map(readHostGrant) : undefined;
  } catch {
    return undefined;
  }
}
