/* A policy's status has room for 16 ancestors. By the specification, it cannot be implemented for any further one. */
import { MAX_ANCESTORS, type ShownAncestor } from "../../api/index.ts";
import { type Problem, warning } from "../../model/index.ts";

export const TOO_MANY_ANCESTORS = "GatewayError/TooManyAncestors";

export interface Ancestors {
  /** Gateways, each as `namespace/name`. */
  readonly listed: readonly string[];
  readonly leftOut: readonly string[];
}

/** The Gateways that status already lists come first, so that a newcomer takes nothing from them. */
export function withinAncestorLimit(
  gateways: readonly string[],
  shown: readonly ShownAncestor[],
  controllerName: string,
): Ancestors {
  const ours = shown.flatMap((entry) => (entry.controllerName === controllerName ? entry.key : []));
  const room = Math.max(MAX_ANCESTORS - (shown.length - ours.length), 0);
  const inOrder = [...new Set(gateways)]
    .sort()
    .sort((a, b) => Number(ours.includes(b)) - Number(ours.includes(a)));
  return { listed: inOrder.slice(0, room).sort(), leftOut: inOrder.slice(room) };
}

export function warningsOfLeftOut([first, ...others]: readonly string[]): Problem[] {
  if (!first) return [];
  const subject = `Gateway ${first}${others.length > 0 ? ` and ${others.length} more` : ""}`;
  const message = `cannot be used by ${subject}, because status has room for ${MAX_ANCESTORS} ancestors`;
  return [warning(TOO_MANY_ANCESTORS, ["spec", "targetRefs"], message)];
}
