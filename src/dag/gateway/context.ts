import { type Limits, limitsIn } from "../../config/index.ts";
import type { Reader, Source } from "../../incremental/index.ts";
import type { ObjectRef } from "../../model/index.ts";
import type { Dependencies } from "../context.ts";

/** What every Gateway API stage may look at. */
export interface Scene extends Dependencies {
  /** Has a key for each thing that a ReferenceGrant allows. */
  readonly grants: Source<true>;
}

/** The same, while one object is compiled. */
export interface Context extends Scene {
  readonly read: Reader;
  readonly object: ObjectRef;
}

export function limitsOf({ settings, object }: Context): Limits {
  return limitsIn(settings.routing.limits, object.namespace);
}
