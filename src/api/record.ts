/*
 * A Fall Back record: one object's last valid spec, as a ConfigMap in our own namespace.
 * An Ingress has no Fall Back and no conditions, and its record only says that a RoutePolicy applies to it.
 * Records outlive releases. A change to this format needs a new version, and the old one stays readable.
 */
import { z } from "zod";
import { fieldsOf, textOf } from "./lenient.ts";

export const RECORD_LABEL = "bulkhead.dev/last-valid-spec";

const VERSION = 1;
const ENTRY = "record.json";
const NAME_PREFIX = "bulkhead-last-valid-";
const OWNER_ANNOTATION = "bulkhead.dev/object";

/** A ConfigMap holds 1 MiB at most. */
export const LARGEST_RECORD = 900 * 1024;

export interface RecordOwner {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
}

export interface RecordContent<Spec> {
  readonly generation: number;
  readonly spec: Spec;
}

/** A record, or why it cannot be used. */
export type LastValid<Spec> = RecordContent<Spec> | { readonly fault: string };

export function recordName(uid: string): string {
  return `${NAME_PREFIX}${uid}`;
}

export function recordAsConfigMap(
  owner: RecordOwner,
  { generation, spec }: RecordContent<unknown>,
): { metadata: object; data: object } {
  const { kind, namespace, name, uid } = owner;
  return {
    metadata: {
      name: recordName(uid),
      labels: { [RECORD_LABEL]: kind },
      annotations: { [OWNER_ANNOTATION]: `${namespace}/${name}` },
    },
    data: { [ENTRY]: JSON.stringify({ version: VERSION, uid, generation, spec }) },
  };
}

/** The owner is read from the metadata alone, so that a record whose content we cannot read still has an owner. */
export function readRecordOwner(configMap: unknown): RecordOwner | undefined {
  const { name: ownName, labels, annotations } = fieldsOf(fieldsOf(configMap).metadata);
  if (!textOf(ownName)?.startsWith(NAME_PREFIX)) return undefined;
  const [namespace = "", name = ""] = (textOf(fieldsOf(annotations)[OWNER_ANNOTATION]) ?? "").split("/");
  const kind = textOf(fieldsOf(labels)[RECORD_LABEL]) ?? "";
  return { kind, namespace, name, uid: String(ownName).slice(NAME_PREFIX.length) };
}

/** `specSchema` is the schema of the spec of the owner's kind. */
export function readRecord<Spec>(
  configMap: unknown,
  uid: string,
  specSchema: z.ZodType<Spec>,
): LastValid<Spec> {
  const json = textOf(fieldsOf(fieldsOf(configMap).data)[ENTRY]) ?? "";
  if (Buffer.byteLength(json) > LARGEST_RECORD + 1024) return { fault: "is too large" };
  const content = fieldsOf(parseOrNothing(json));
  if (typeof content.version === "number" && content.version > VERSION) {
    return { fault: `has format version ${content.version}, from a newer Bulkhead` };
  }
  const schema = z.object({
    version: z.literal(VERSION),
    uid: z.literal(uid),
    generation: z.int(),
    spec: specSchema,
  });
  const { data } = schema.safeParse(content);
  return data ? { generation: data.generation, spec: data.spec as Spec } : { fault: "is damaged" };
}

function parseOrNothing(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
