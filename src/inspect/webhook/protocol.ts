/* AdmissionReview, as the server's thread reads and answers it. */
import { fieldsOf, textOf } from "../../api/lenient.ts";

/** How long the API server waits for us. */
export const TIMEOUT_SECONDS = 3;
/** We answer after this many milliseconds at the latest, so that the user learns that nothing was checked. */
export const DEADLINE = 2000;

export interface AdmissionRequest {
  readonly group: string;
  readonly kind: string;
  /** Empty for a cluster-scoped object. */
  readonly namespace: string;
  readonly name: string;
  readonly subResource: string | undefined;
  /** As JSON, so that the main thread parses nothing before this namespace's turn. Absent for a deletion. */
  readonly object: string | undefined;
  /** Absent for a creation. */
  readonly oldObject: string | undefined;
}

export interface Answer {
  readonly warnings: readonly string[];
  /** Why the write is refused. */
  readonly refusal?: string | undefined;
  /** There was no time or no room to check the object. */
  readonly isUnchecked?: true;
}

export const ALLOWED: Answer = { warnings: [] };

export const UNCHECKED: Answer = {
  warnings: ["Bulkhead could not check this write, and lets it through; run `bulkhead status` afterwards"],
  isUnchecked: true,
};

/** Returns undefined for anything but an AdmissionReview. */
export function readReview(body: string): { uid: string; request: AdmissionRequest } | undefined {
  const request = fieldsOf(fieldsOf(JSON.parse(body)).request);
  const { group, kind } = fieldsOf(request.kind);
  const uid = textOf(request.uid);
  if (!uid) return undefined;
  // The deletion of a whole collection has no name of its own.
  const { name } = fieldsOf(fieldsOf(request.object ?? request.oldObject).metadata);
  return {
    uid,
    request: {
      group: textOf(group) ?? "",
      kind: textOf(kind) ?? "",
      namespace: textOf(request.namespace) ?? "",
      name: textOf(name) ?? "",
      subResource: textOf(request.subResource),
      object: withoutManagedFields(request.object),
      oldObject: withoutManagedFields(request.oldObject),
    },
  };
}

function withoutManagedFields(raw: unknown): string | undefined {
  if (!raw) return undefined;
  const object = fieldsOf(raw);
  return JSON.stringify({ ...object, metadata: { ...fieldsOf(object.metadata), managedFields: undefined } });
}

export function reviewWith(uid: string, { warnings, refusal }: Answer): string {
  const status = refusal && { code: 400, message: refusal };
  const response = { uid, allowed: !refusal, warnings, status };
  return JSON.stringify({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", response });
}

/** In milliseconds, and the same in every thread. */
export function monotonicNow(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}
