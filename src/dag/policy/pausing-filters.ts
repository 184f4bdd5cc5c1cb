import { MAX_PAUSING_FILTERS, type PolicyKey } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { policies } from "./index.ts";
import { Invalid } from "./layer.ts";

/** Envoy has room on a route for only a few access controls that may have to ask a server. Takes valid settings. */
export function tooManyChecks(
  settings: readonly { readonly key: PolicyKey; readonly setting: unknown }[],
): Invalid | undefined {
  const count = settings.reduce((sum, { key, setting }) => {
    const descriptor: PolicyDescriptor<unknown> = policies[key];
    return sum + (descriptor.pausingFilters?.(setting) ?? 0);
  }, 0);
  if (count <= MAX_PAUSING_FILTERS) return undefined;
  return new Invalid(
    `its policies add up to ${count} checks of passwords, JWTs or authorization servers, and a route can have ${MAX_PAUSING_FILTERS}`,
    "RouteError/TooManyAccessControls",
  );
}
