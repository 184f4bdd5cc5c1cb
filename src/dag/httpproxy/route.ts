import type { RouteSpec } from "../../api/index.ts";
import {
  type Action,
  type FieldPath,
  type Forward,
  isError,
  type Policy,
  type Problem,
  type Requirement,
  unavailable,
  type Verdict,
} from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import { deniedBy } from "../limits.ts";
import { readCookieEdits } from "../policy/cookie-rewrites.ts";
import type { PolicySpec } from "../policy/descriptor.ts";
import { readHeaderPolicy } from "../policy/headers.ts";
import { readHealthCheck } from "../policy/health-checks.ts";
import { FORWARDING_FIELDS } from "../policy/index.ts";
import { readInternalRedirect } from "../policy/internal-redirect.ts";
import { readBalancing } from "../policy/load-balancing.ts";
import { warnOfOverriddenHeaders } from "../policy/overridden-headers.ts";
import { readRetry } from "../policy/retry.ts";
import { readBackends, weightsOf } from "../refs/backends.ts";
import { type Conditions, readConditions } from "./conditions.ts";
import { readDirectResponse } from "./direct-response.ts";
import { readRedirect } from "./redirect.ts";
import { type Replacement, readReplacements } from "./rewrite.ts";
import { type RoutePolicySpec, readRoutePolicy } from "./route-policy.ts";
import { readIdleConnectionTimeout, readTimeouts } from "./timeouts.ts";

/** A route, compiled as far as is possible without knowing where it is included. */
export interface CompiledRoute {
  readonly at: FieldPath;
  readonly conditions: Conditions;
  readonly action: Action;
  readonly replacements: readonly Replacement[];
  readonly requirements: readonly Requirement[];
  readonly policy: RoutePolicySpec;
  readonly permitInsecure: boolean;
  readonly verdict: Verdict;
  readonly problems: readonly Problem[];
}

export function compileRoute(spec: RouteSpec, at: FieldPath, context: Context): CompiledRoute {
  const findings = new Findings(at);
  const conditions = readConditions(spec.conditions ?? [], "route", findings);
  const replacements = readReplacements(spec, conditions, findings);
  const { forward, policy: forwarding } = readForward(spec, context, findings);
  const action = readAction(spec, forward, findings);
  const permitInsecure = readPermitInsecure(spec, context, findings);
  const policy = readRoutePolicy(spec, forwarding, context, findings);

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

/** The backends, and the policies that only affect a route with backends. */
function readForward(
  spec: RouteSpec,
  context: Context,
  findings: Findings,
): { forward: Forward; policy: Policy } {
  const { services = [] } = spec;
  const { limits, namespace, settings } = context;
  const headers = readHeaderPolicy(
    spec,
    "route",
    new Map([["CONTOUR_NAMESPACE", namespace]]),
    limits,
    findings,
  );
  warnOfOverriddenHeaders(spec.responseHeadersPolicy, settings, findings.at("responseHeadersPolicy"));
  const { strategy, hashPolicies } = readBalancing(spec.loadBalancerPolicy, true, findings);
  const cookieRewrites = readCookieEdits(spec.cookieRewritePolicies, findings);
  const shared = {
    balancing: { strategy, healthCheck: readHealthCheck(spec.healthCheckPolicy, context, findings) },
    namesStrategy: Boolean(spec.loadBalancerPolicy?.strategy),
    host: headers?.host,
    idleConnectionTimeout: readIdleConnectionTimeout(
      spec.timeoutPolicy,
      context,
      findings.at("timeoutPolicy"),
    ),
    cookieRewrites,
    usesDefaultHeaders: true,
    howToAllowWebsockets: spec.enableWebsockets === undefined ? "set enableWebsockets" : undefined,
  };
  if (services.length > 0 && services.every(({ mirror }) => mirror))
    findings.at("services").warn("RouteError/NoBackends", "has only a mirror, so requests get 503");
  const { backends, mirrors } = readBackends(services, shared, context, findings);
  const policy: Policy = {
    headers,
    timeouts: readTimeouts(spec.timeoutPolicy, context, findings.at("timeoutPolicy")),
    retry: readRetry(spec.retryPolicy, limits, findings.at("retryPolicy")),
    websockets: spec.enableWebsockets || undefined,
    mirrors,
    hashPolicies,
    cookieRewrites,
    internalRedirect: readInternalRedirect(
      spec.internalRedirectPolicy,
      limits,
      findings.at("internalRedirectPolicy"),
    ),
  };
  return { forward: { kind: "forward", backends, weights: weightsOf(services) }, policy };
}

function warnOfForwardingFields(spec: PolicySpec, findings: Findings): void {
  for (const field of [...FORWARDING_FIELDS, "healthCheckPolicy" as const].sort()) {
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
