import { objectKey, readEndpointSlice, readMeta } from "../../api/index.ts";
import { fieldsOf, textOf } from "../../api/lenient.ts";
import { objectId, splitObjectId } from "../../model/index.ts";
import { type Admitted, NAME_LABEL } from "../admission/index.ts";
import type { World } from "./dry-run.ts";

/** Applies objects as the API server would. One that is there already keeps its identity, and so its seniority. */
export function overlay(world: World, objects: readonly Admitted[]): void {
  const now = new Date().toISOString().replace(/\.\d+/, "");
  for (const { id, kind, stored } of objects) {
    const { namespace, name } = splitObjectId(id);
    const metadata = fieldsOf(stored.metadata);
    const existing = world.objects.has(id) ? readMeta(world.objects.get(id)) : undefined;
    const identity = {
      uid: existing?.uid ?? id,
      generation: (existing?.generation ?? 0) + 1,
      creationTimestamp: existing?.creationTimestamp ?? textOf(metadata.creationTimestamp) ?? now,
    };
    const before = world.inputs.services.get(objectKey(namespace, name));
    world.put({ ...stored, metadata: { ...metadata, ...identity } });
    if (kind === "Service" && before !== world.inputs.services.get(objectKey(namespace, name)))
      world.unborn.add(objectKey(namespace, name));
    if (namespace && !world.objects.has(objectId("Namespace", "", namespace)))
      world.put({ kind: "Namespace", metadata: { name: namespace, labels: { [NAME_LABEL]: namespace } } });
  }
  for (const { stored } of objects.filter(({ kind }) => kind === "EndpointSlice")) {
    const { namespace, service = "" } = readEndpointSlice(stored);
    world.unborn.delete(objectKey(namespace, service));
  }
}
