import { fieldsOf, objectKey, readEndpointSlice, readMeta, textOf } from "../../api/index.ts";
import { objectId, splitObjectId } from "../../model/index.ts";
import { type Admitted, NAME_LABEL } from "../admission/index.ts";
import type { DryRun } from "./dry-run.ts";

/** Applies objects as the API server would. An existing object keeps its UID and its age. */
export function overlay(dryRun: DryRun, objects: readonly Admitted[]): void {
  const now = new Date().toISOString().replace(/\.\d+/, "");
  for (const { id, kind, stored } of objects) {
    const { namespace, name } = splitObjectId(id);
    const metadata = fieldsOf(stored.metadata);
    const existing = dryRun.objects.has(id) ? readMeta(dryRun.objects.get(id)) : undefined;
    const identity = {
      uid: existing?.uid ?? id,
      generation: (existing?.generation ?? 0) + 1,
      creationTimestamp: existing?.creationTimestamp ?? textOf(metadata.creationTimestamp) ?? now,
    };
    const before = dryRun.inputs.services.get(objectKey(namespace, name));
    dryRun.put({ ...stored, metadata: { ...metadata, ...identity } });
    if (kind === "Service" && before !== dryRun.inputs.services.get(objectKey(namespace, name)))
      dryRun.awaitingEndpoints.add(objectKey(namespace, name));
    if (namespace && !dryRun.objects.has(objectId("Namespace", "", namespace)))
      dryRun.put({ kind: "Namespace", metadata: { name: namespace, labels: { [NAME_LABEL]: namespace } } });
  }
  for (const { stored } of objects.filter(({ kind }) => kind === "EndpointSlice")) {
    const { namespace, service = "" } = readEndpointSlice(stored);
    dryRun.awaitingEndpoints.delete(objectKey(namespace, service));
  }
}
