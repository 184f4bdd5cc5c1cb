import { configMapKey } from "../../api/index.ts";
import type { ClusterContext } from "../context.ts";
import { CA_CONFIG_MAPS } from "../inputs/index.ts";

export type ConfigMapEntries =
  | { readonly entries: ReadonlyMap<string, string>; readonly isAssumed: boolean }
  /** It completes a sentence about the ConfigMap. */
  | { readonly fault: string };

/** `key` is `namespace/name`. Only a ConfigMap that an object or the configuration names is loaded. */
export function readConfigMapEntries(
  key: string,
  { read, inputs }: Pick<ClusterContext, "read" | "inputs">,
): ConfigMapEntries {
  const found = read(inputs.secrets, configMapKey(key));
  if (found) return { entries: new Map(Object.entries(found.data)), isAssumed: found.isAssumed === true };
  return { fault: whyNoConfigMap({ read, inputs }) };
}

export function whyNoConfigMap({ read, inputs }: Pick<ClusterContext, "read" | "inputs">): string {
  const isForbidden = read(inputs.unreadableKinds, CA_CONFIG_MAPS);
  return isForbidden ? "cannot be read: Bulkhead may not read ConfigMaps" : "does not exist";
}
