import { type Annotations, readMeta, readStatusAnnotations } from "../api/index.ts";
import { type Fields, fieldsOf, textOf } from "../api/lenient.ts";
import { resourceVersionOf } from "../kube/index.ts";
import { readAddressManager } from "./address-owner.ts";

/** An object's status as the API server last showed it. */
export interface Observed {
  readonly resourceVersion: string;
  /** The API version that it was read in. The items of a built-in kind's list have none. */
  readonly version: string | undefined;
  readonly uid: string;
  readonly generation: number;
  readonly status: Fields;
  /** The annotations that hold an Ingress's status. */
  readonly annotations: Annotations | undefined;
  /** The field manager that wrote the addresses in it. */
  readonly addressManager: string | undefined;
}

export function readObserved(raw: unknown): Observed {
  const { uid, generation } = readMeta(raw);
  const version = textOf(fieldsOf(raw).apiVersion)?.split("/").at(-1);
  return {
    version,
    resourceVersion: resourceVersionOf(raw),
    uid,
    generation,
    status: fieldsOf(fieldsOf(raw).status),
    annotations: readStatusAnnotations(raw),
    addressManager: readAddressManager(raw),
  };
}
