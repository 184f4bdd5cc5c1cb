import { readMeta } from "../api/index.ts";
import { type Fields, fieldsOf } from "../api/lenient.ts";
import { resourceVersionOf } from "../kube/index.ts";

/** An object's status as the API server last showed it. */
export interface Observed {
  readonly resourceVersion: string;
  readonly uid: string;
  readonly generation: number;
  readonly status: Fields;
}

export function readObserved(raw: unknown): Observed {
  const { uid, generation } = readMeta(raw);
  return { resourceVersion: resourceVersionOf(raw), uid, generation, status: fieldsOf(fieldsOf(raw).status) };
}
