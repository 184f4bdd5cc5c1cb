import { type Limits, limitsIn, type Settings } from "../config/index.ts";
import type { Reader } from "../incremental/index.ts";
import type { Inputs } from "./inputs/index.ts";
import type { Secrets } from "./refs/secrets.ts";

/** What compiling one HTTPProxy, Ingress or ExtensionService may look at. */
export interface Context {
  readonly read: Reader;
  readonly inputs: Inputs;
  readonly secrets: Secrets;
  readonly settings: Settings;
  /** The object's own. */
  readonly namespace: string;
  /** Those that bind that namespace. */
  readonly limits: Limits;
}

export type Dependencies = Pick<Context, "inputs" | "secrets" | "settings">;

export function contextIn(
  namespace: string,
  read: Reader,
  { inputs, secrets, settings }: Dependencies,
): Context {
  return { read, inputs, secrets, settings, namespace, limits: limitsIn(settings.routing.limits, namespace) };
}
