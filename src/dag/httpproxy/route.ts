import type { RouteSpec } from "../../api/index.ts";
import type { Timeout } from "../../model/index.ts";
import {
  type Action,
  type FieldPath,
  type Forward,
  isError,
  type Problem,
  type Requirement,
  unavailable,
  type Verdict,
} from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import { boundTimeout, deniedBy } from "../limits.ts";
import { readCookieEdits } from "../policy/cookie-rewrites.ts";
import { readHeaderPolicy } from "../policy/headers.ts";
import { readHealthCheck } from "../policy/health-checks.ts";
import { readBalancing } from "../policy/load-balancing.ts";
import { readRetry } from "../policy/retry.ts";
import { readTimeout } from "../policy/timeouts.ts";
import { readBackends, weightsOf } from "../refs/backends.ts";
import { type Conditions, readConditions } from "./conditions.ts";
import { readDirectResponse } from "./direct-response.ts";
import { upstreamGuardsOf } from "./guards.ts";
import { readFollowing, readRedirect } from "./redirect.ts";
import { type Replacement, readReplacements } from "./rewrite.ts";
import { readWishes, type Wishes } from "./route-policy.ts";

/** A route as far as it can be judged without knowing where it is included. */
export interface CompiledRoute {
  readonly at: FieldPath;
  readonly conditions: Conditions;
  readonly action: Action;
  readonly replacements: readonly Replacement[];
  readonly guards: readonly Requirement[];
  readonly wishes: Wishes;
  readonly permitInsecure: boolean;
  readonly verdict: Verdict;
  readonly problems: readonly Problem[];
}

export function compileRoute(spec: RouteSpec, at: FieldPath, context: Context): CompiledRoute {
  const findings = new Findings(at);
  const conditions = readConditions(spec.conditions ?? [], "route", findings);
  const replacements = readReplacements(spec, conditions, findings);
  const action = readAction(spec, context, findings);
  const permitInsecure = readPermitInsecure(spec, context, findings);
  const wishes = readWishes(spec, context, findings);

  const verdict = verdictOf(action, findings.problems);
  const { problems } = findings;
  return {
    at,
    conditions,
    action: verdict === "held" ? unavailable : action,
    replacements,
    guards: upstreamGuardsOf(spec),
    wishes,
    permitInsecure,
    verdict,
    problems,
  };
}

/** A missing backend costs only itself. Any other error costs the route. */
function verdictOf(action: Action, problems: readonly Problem[]): Verdict {
  const errors = problems.filter(isError);
  if (action.kind === "forward" && action.backends.length === 0) return "held";
  if (errors.length === 0) return "serving";
  const lostOnlyBackends = errors.every(({ code }) => code === "ServiceError/ServiceUnresolvedReference");
  return lostOnlyBackends && action.kind === "forward" ? "degraded" : "held";
}

function readAction(spec: RouteSpec, context: Context, findings: Findings): Action {
  const { services, requestRedirectPolicy: redirect, directResponsePolicy: response } = spec;
  const forward = readForward(spec, context, findings);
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

function readForward(spec: RouteSpec, context: Context, findings: Findings): Forward {
  const { services = [] } = spec;
  const { limits, namespace, settings } = context;
  const timeoutOf = (name: "response" | "idle" | "idleConnection", usual?: Timeout): Timeout => {
    const field = findings.at("timeoutPolicy", name);
    return boundTimeout(readTimeout(spec.timeoutPolicy?.[name], field), name, limits, field, usual);
  };
  const headers = readHeaderPolicy(
    spec,
    "route",
    new Map([["CONTOUR_NAMESPACE", namespace]]),
    limits,
    findings,
  );
  const { strategy, hashOn } = readBalancing(spec.loadBalancerPolicy, true, findings);
  const cookies = readCookieEdits(spec.cookieRewritePolicies, findings);
  const shared = {
    balancing: { strategy, healthCheck: readHealthCheck(spec.healthCheckPolicy, context, findings) },
    host: headers.host,
    idleConnectionTimeout: timeoutOf("idleConnection"),
    cookies,
    takesDefaults: true,
  };
  if (services.length > 0 && services.every(({ mirror }) => mirror))
    findings.at("services").warn("RouteError/NoBackends", "has only a mirror, so requests get 503");
  return {
    kind: "forward",
    ...readBackends(services, shared, context, findings),
    weights: weightsOf(services),
    headers,
    responseTimeout: timeoutOf("response"),
    idleTimeout: timeoutOf("idle", settings.envoy.timeouts.streamIdle),
    retry: readRetry(spec.retryPolicy, limits, findings.at("retryPolicy")),
    websockets: spec.enableWebsockets ?? false,
    hashOn,
    cookies,
    following: readFollowing(spec.internalRedirectPolicy, findings.at("internalRedirectPolicy")),
  };
}

const forwardingFields = [
  "cookieRewritePolicies",
  "enableWebsockets",
  "healthCheckPolicy",
  "internalRedirectPolicy",
  "loadBalancerPolicy",
  "pathRewritePolicy",
  "requestHeadersPolicy",
  "responseHeadersPolicy",
  "retryPolicy",
  "timeoutPolicy",
] as const;

function warnOfForwardingFields(spec: RouteSpec, findings: Findings): void {
  for (const field of forwardingFields) {
    if (spec[field]) findings.at(field).warn("RouteError/IgnoredField", "only affects a route with services");
  }
}

function readPermitInsecure(spec: RouteSpec, context: Context, findings: Findings): boolean {
  if (!spec.permitInsecure) return false;
  if (!context.limits.features.permitInsecure)
    return (
      findings
        .at("permitInsecure")
        .warn("LimitError/FeatureDenied", `${deniedBy("permitInsecure")}, so plain HTTP is redirected`) ??
      false
    );
  if (!context.settings.routing.disablePermitInsecure) return true;
  findings.at("permitInsecure").warn("RouteError/IgnoredField", "is switched off by the administrator");
  return false;
}
