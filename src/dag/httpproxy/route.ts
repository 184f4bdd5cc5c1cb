import type { RouteSpec } from "../../api/index.ts";
import {
  type Action,
  type FieldPath,
  type Forward,
  isError,
  type PrefixReplacement,
  type Problem,
  type Requirement,
  unavailable,
  type Verdict,
} from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import { boundTimeout, deniedBy } from "../limits.ts";
import type { PolicySpec } from "../policy/descriptor.ts";
import { readDirectResponse } from "../policy/direct-response.ts";
import { withEditsOfBackends } from "../policy/headers.ts";
import { FORWARDING_FIELDS, readPolicies } from "../policy/index.ts";
import { ifValid, type PolicyLayer } from "../policy/layer.ts";
import { readTimeouts } from "../policy/timeouts.ts";
import { readBackends, weightsOf } from "../refs/backends.ts";
import { type Conditions, readConditions } from "./conditions.ts";
import { readRedirect } from "./redirect.ts";
import { readOwnReplacements } from "./rewrite.ts";
import { type RoutePolicySpec, readRoutePolicy } from "./route-policy.ts";

/** A route, compiled as far as is possible without knowing where it is included. */
export interface CompiledRoute {
  readonly at: FieldPath;
  readonly conditions: Conditions;
  readonly action: Action;
  readonly replacements: readonly PrefixReplacement[];
  readonly requirements: readonly Requirement[];
  readonly policy: RoutePolicySpec;
  readonly permitInsecure: boolean;
  readonly verdict: Verdict;
  readonly problems: readonly Problem[];
}

export function compileRoute(spec: RouteSpec, at: FieldPath, context: Context): CompiledRoute {
  const findings = new Findings(at);
  const conditions = readConditions(spec.conditions ?? [], "route", findings);
  const replacements = readOwnReplacements(spec, conditions, findings);
  const written = readPolicies(spec, "route", "the route", context, findings);
  const { forward, layer } = readForward(spec, written, context, findings);
  const action = readAction(spec, forward, findings);
  const permitInsecure = readPermitInsecure(spec, context, findings);
  const policy = readRoutePolicy(spec, layer, context, findings);

  const verdict = verdictOf(action, findings.problems);
  const { problems } = findings;
  return {
    at,
    conditions,
    action: verdict === "held" ? unavailable : action,
    replacements,
    requirements: upstreamRequirementsOf(spec),
    policy,
    permitInsecure,
    verdict,
    problems,
  };
}

/** A missing backend only degrades the route. Any other error holds it. */
function verdictOf(action: Action, problems: readonly Problem[]): Verdict {
  const errors = problems.filter(isError);
  if (action.kind === "forward" && action.backends.length === 0) return "held";
  if (errors.length === 0) return "serving";
  const lostOnlyBackends = errors.every(({ code }) => code === "ServiceError/ServiceUnresolvedReference");
  return lostOnlyBackends && action.kind === "forward" ? "degraded" : "held";
}

function readAction(spec: RouteSpec, forward: Forward, findings: Findings): Action {
  const { services, requestRedirectPolicy: redirect, directResponsePolicy: response } = spec;

  const [action, ...surplus] = [
    services?.length ? forward : undefined,
    redirect && readRedirect(redirect, findings.at("requestRedirectPolicy")),
    response && readDirectResponse(response, findings.at("directResponsePolicy")),
  ].filter((candidate) => candidate !== undefined);

  if (!action || surplus.length > 0) {
    findings.error(
      "RouteError/RouteActionCountNotValid",
      "needs exactly one of services, requestRedirectPolicy and directResponsePolicy",
    );
  } else if (action.kind !== "forward") {
    warnOfForwardingFields(spec, findings);
  }
  return action ?? unavailable;
}

/** The backends, and what they add to the route's own layer. */
function readForward(
  spec: RouteSpec,
  written: PolicyLayer,
  context: Context,
  findings: Findings,
): { forward: Forward; layer: PolicyLayer } {
  const { services = [] } = spec;
  const [headers, loadBalancer] = [ifValid(written.headers), ifValid(written.loadBalancer)];
  const timeouts = ifValid(written.timeouts) ?? readTimeouts(undefined, context, findings);
  // A service's own fields are checked against these, and a mirror gets them too.
  const shared = {
    balancing: { strategy: loadBalancer?.strategy, healthCheck: ifValid(written.healthCheck) },
    namesStrategy: Boolean(loadBalancer),
    host: headers?.host,
    idleConnectionTimeout:
      timeouts?.idleConnection ?? boundTimeout(undefined, "idleConnection", context.limits, findings),
    usesDefaultHeaders: true,
    howToAllowWebsockets: spec.enableWebsockets === undefined ? "set enableWebsockets" : undefined,
  };
  if (services.length > 0 && services.every(({ mirror }) => mirror))
    findings.at("services").warn("RouteError/NoBackends", "has only a mirror, so requests get 503");
  const { backends, mirrors } = readBackends(services, shared, context, findings);
  return {
    forward: { kind: "forward", backends, weights: weightsOf(services) },
    layer: { ...written, timeouts, mirrors, headers: withEditsOfBackends(headers, services) },
  };
}

function warnOfForwardingFields(spec: PolicySpec, findings: Findings): void {
  for (const field of FORWARDING_FIELDS.toSorted()) {
    if (spec[field]) findings.at(field).warn("RouteError/IgnoredField", "only affects a route with services");
  }
}

function readPermitInsecure(spec: RouteSpec, context: Context, findings: Findings): boolean {
  if (!spec.permitInsecure) return false;
  const field = findings.at("permitInsecure");
  if (!context.limits.features.permitInsecure)
    field.warn("LimitError/FeatureDenied", `${deniedBy("permitInsecure")}, so plain HTTP is redirected`);
  else if (context.settings.routing.disablePermitInsecure)
    field.warn("RouteError/IgnoredField", "is disabled by the administrator");
  else return true;
  return false;
}

/** Read from the spec, so that a route whose CA is missing still cannot be bypassed. */
function upstreamRequirementsOf({ services }: RouteSpec): Requirement[] {
  const isValidated =
    services?.length && services.every(({ validation, protocol }) => validation && protocol !== "h2c");
  return isValidated ? [{ name: "upstream validation", key: "validation", limitsClients: false }] : [];
}
