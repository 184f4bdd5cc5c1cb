/** `Kind/namespace/name`. */
export type ObjectId = string;

/** Where a field sits in an object, such as `["spec", "routes", 1]`. */
export type FieldPath = readonly (string | number)[];

/** One version of one object. */
export interface ObjectRef {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly generation: number;
}

export function objectId(kind: string, namespace: string, name: string): ObjectId {
  return `${kind}/${namespace}/${name}`;
}

export function idOf({ kind, namespace, name }: Pick<ObjectRef, "kind" | "namespace" | "name">): ObjectId {
  return objectId(kind, namespace, name);
}

export function refOf(
  kind: string,
  { namespace, name, uid, generation }: Omit<ObjectRef, "kind">,
): ObjectRef {
  return { kind, namespace, name, uid, generation };
}

export function splitObjectId(id: ObjectId): { kind: string; namespace: string; name: string } {
  const [kind = "", namespace = "", ...name] = id.split("/");
  return { kind, namespace, name: name.join("/") };
}

/** Several times faster than `splitObjectId`. */
export function namespaceOfId(id: ObjectId): string {
  const start = id.indexOf("/") + 1;
  return id.slice(start, id.indexOf("/", start));
}

/** As people write it: `HTTPProxy team/app`. */
export function describeObject(id: ObjectId): string {
  return id.replace("/", " ");
}

export function formatPath(at: FieldPath): string {
  return at.map((step, index) => formatStep(step, index)).join("");
}

function formatStep(step: string | number, index: number): string {
  if (typeof step === "number") return `[${step}]`;
  return index === 0 ? step : `.${step}`;
}

/** By code unit. A locale's order could differ between replicas. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}
