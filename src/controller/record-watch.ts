import { RECORD_LABEL, type RecordOwner, readRecordOwner, resources } from "../api/index.ts";
import { recordEntry } from "../dag/index.ts";
import { inform } from "../kube/index.ts";
import type { Watches } from "./watches.ts";

/** Called with each record's ConfigMap as it enters the inputs, or with undefined once it is deleted. */
type RecordListener = (owner: RecordOwner, configMap: unknown) => void;

/** Watches the Fall Back records. Resolves once they are listed. */
export function watchRecords(watches: Watches, listener: RecordListener): Promise<void> {
  const { inputs, ownNamespace: namespace } = watches.options;
  /** By the key of the record's ConfigMap. */
  const owners = new Map<string, RecordOwner>();
  const selection = {
    type: resources.configMap,
    namespace,
    labelSelector: RECORD_LABEL,
    onAccess: watches.noteAccess("ConfigMap"),
  };

  return inform(watches.context, selection, (key, raw) => {
    const owner = raw === undefined ? owners.get(key) : readRecordOwner(raw);
    if (!owner) return;
    if (raw === undefined) owners.delete(key);
    else owners.set(key, owner);

    const entry = recordEntry(inputs, owner, raw);
    if (!entry) return;
    watches.secrets.admit(`record ${key}`, entry.secrets, () => {
      watches.set(entry.input, owner.uid, entry.record);
      listener(owner, raw);
    });
  });
}
