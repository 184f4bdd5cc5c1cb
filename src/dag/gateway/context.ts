import type { Reader, Source } from "../../incremental/index.ts";
import type { ObjectRef } from "../../model/index.ts";
import type { Dependencies } from "../context.ts";
import { contextIn } from "../context.ts";
import type { Referrer } from "../refs/reference-grants.ts";

export interface Scene extends Dependencies {
  readonly referenceGrants: Source<true>;
}

/** What compiling one Gateway API object may read. */
export type GatewayContext = Referrer;

export function contextOf(object: ObjectRef, read: Reader, scene: Scene): GatewayContext {
  return { ...contextIn(object.namespace, read, scene), referenceGrants: scene.referenceGrants, object };
}
