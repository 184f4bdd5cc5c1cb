/* A ReferenceGrant lets a route send requests to another namespace's Service, but not speak for Envoy to it. */

import { type Upstream, withDashes } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { withoutHeaders } from "../policy/header-checks.ts";
import { trustedHeaders } from "../policy/headers.ts";
import type { RouteContext } from "./backends.ts";
import type { FilterEffects } from "./filters.ts";

/** Leaves out the edits that would forge a trusted header, if a backend or a mirror is in another namespace. */
export function withoutForgedHeaders(
  effects: FilterEffects,
  backend: Upstream | undefined,
  { object, settings }: RouteContext,
  findings: Findings,
): FilterEffects {
  const { headers, mirrors = [] } = effects.policy;
  const foreign = [backend, ...mirrors.map(({ upstream }) => upstream)].find(
    (upstream) => upstream && upstream.namespace !== object.namespace,
  );
  if (!foreign || !headers?.request) return effects;
  const { onGateways, request: administrators } = settings.routing.headers;
  const trusted = trustedHeaders(onGateways ? administrators : undefined);
  const request = withoutHeaders(
    headers.request,
    ({ name }) => trusted.includes(withDashes(name)),
    (name) =>
      findings.warn(
        "RouteError/IgnoredField",
        `${name} is not set, because Service ${foreign.namespace}/${foreign.service} is another namespace's and may trust it`,
      ),
  );
  if (request === headers.request) return effects;
  return { ...effects, policy: { ...effects.policy, headers: { ...headers, request } } };
}
