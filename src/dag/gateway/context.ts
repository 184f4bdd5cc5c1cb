import type { Reader } from "../../incremental/index.ts";
import type { ObjectRef } from "../../model/index.ts";
import { contextIn, type Dependencies } from "../context.ts";
import type { Referrer } from "../refs/reference-grants.ts";

export type GatewayDependencies = Dependencies;

/** What compiling one Gateway API object may read. */
export type GatewayContext = Referrer;

export function contextOf(
  object: ObjectRef,
  read: Reader,
  dependencies: GatewayDependencies,
): GatewayContext {
  return { ...contextIn(object.namespace, read, dependencies), object };
}
