import { readMeta } from "../api/index.ts";
import { type Fields, fieldsOf, textOf } from "../api/lenient.ts";
import { resourceVersionOf } from "../kube/index.ts";

/** An object's status as the API server last showed it. */
export interface Observed {
  readonly resourceVersion: string;
  /** The API version that it was read in. */
  readonly version: string;
  readonly uid: string;
  readonly generation: number;
  readonly status: Fields;
}

export function readObserved(raw: unknown): Observed {
  const { uid, generation } = readMeta(raw);
  const version = textOf(fieldsOf(raw).apiVersion)?.split("/").at(-1) ?? "";
  return {
    version,
    resourceVersion: resourceVersionOf(raw),
    uid,
    generation,
    status: fieldsOf(fieldsOf(raw).status),
  };
}
