import { RECORD_LABEL, type RecordOwner, readRecordOwner, resources } from "../api/index.ts";
import { recordEntry } from "../dag/index.ts";
import { inform } from "../kube/index.ts";
import type { Intake } from "./intake.ts";

/** Hears of each record's ConfigMap as it enters the inputs, or that it is gone. */
type RecordListener = (owner: RecordOwner, configMap: unknown) => void;

/** Keeps the Fall Back records in step. Resolves once they are listed. */
export function feedRecords(intake: Intake, listener: RecordListener): Promise<void> {
  const { inputs, ownNamespace: namespace } = intake.terms;
  /** By the key of the record's ConfigMap. */
  const owners = new Map<string, RecordOwner>();
  const selection = {
    type: resources.configMap,
    namespace,
    labelSelector: RECORD_LABEL,
    onAccess: intake.noteAccess("ConfigMap"),
  };

  return inform(intake.context, selection, (key, raw) => {
    const owner = raw === undefined ? owners.get(key) : readRecordOwner(raw);
    if (!owner) return;
    if (raw === undefined) owners.delete(key);
    else owners.set(key, owner);

    const entry = recordEntry(inputs, owner, raw);
    if (!entry) return;
    intake.secrets.admit(`record ${key}`, entry.secrets, () => {
      intake.set(entry.input, owner.uid, entry.record);
      listener(owner, raw);
    });
  });
}
