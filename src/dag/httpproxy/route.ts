import type { RouteSpec } from "../../api/index.ts";
import {
  type Action,
  type FieldPath,
  type Forward,
  type Guard,
  isError,
  type Problem,
  unavailable,
  type Verdict,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { readTimeout } from "../timeouts.ts";
import { readBackends, weightsOf } from "./backends.ts";
import { type Conditions, readConditions } from "./conditions.ts";
import type { Context } from "./context.ts";
import { readDirectResponse } from "./direct-response.ts";
import { guardsOf } from "./guards.ts";
import { readHeaderPolicy } from "./headers.ts";
import { readRedirect } from "./redirect.ts";
import { readRetry } from "./retry.ts";
import { type Replacement, readReplacements } from "./rewrite.ts";
import { refuseUnbuiltRouteFields } from "./unbuilt.ts";

/** A route as far as it can be judged without knowing where it is included. */
export interface CompiledRoute {
  readonly at: FieldPath;
  readonly conditions: Conditions;
  readonly action: Action;
  readonly replacements: readonly Replacement[];
  readonly guards: readonly Guard[];
  readonly allowsPlain: boolean;
  readonly verdict: Verdict;
  readonly problems: readonly Problem[];
}

export function compileRoute(spec: RouteSpec, at: FieldPath, context: Context): CompiledRoute {
  const findings = new Findings(at);
  const conditions = readConditions(spec.conditions ?? [], "route", findings);
  const replacements = readReplacements(spec, conditions, findings);
  const action = readAction(spec, context, findings);
  const allowsPlain = readPermitInsecure(spec, context, findings);
  refuseUnbuiltRouteFields(spec, findings);

  const verdict = verdictOf(action, findings.problems);
  const { problems } = findings;
  return {
    at,
    conditions,
    action: verdict === "held" ? unavailable : action,
    replacements,
    guards: guardsOf(spec),
    allowsPlain,
    verdict,
    problems,
  };
}

/** A missing backend costs only itself. Any other error costs the route. */
function verdictOf(action: Action, problems: readonly Problem[]): Verdict {
  const errors = problems.filter(isError);
  if (errors.length === 0) return "serving";
  const lostOnlyBackends = errors.every(({ code }) => code === "ServiceError/ServiceUnresolvedReference");
  return lostOnlyBackends && action.kind === "forward" && action.backends.length > 0 ? "degraded" : "held";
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
  const timeouts = findings.at("timeoutPolicy");
  const headers = readHeaderPolicy(
    spec,
    "route",
    new Map([["CONTOUR_NAMESPACE", context.namespace]]),
    findings,
  );
  const idleConnectionTimeout = readTimeout(
    spec.timeoutPolicy?.idleConnection,
    timeouts.at("idleConnection"),
  );
  return {
    kind: "forward",
    backends: readBackends(spec.services ?? [], { headers, idleConnectionTimeout }, context, findings),
    weights: weightsOf(spec.services ?? []),
    headers,
    responseTimeout: readTimeout(spec.timeoutPolicy?.response, timeouts.at("response")),
    idleTimeout: readTimeout(spec.timeoutPolicy?.idle, timeouts.at("idle")),
    retry: readRetry(spec.retryPolicy, findings.at("retryPolicy")),
    websockets: spec.enableWebsockets ?? false,
  };
}

const forwardingFields = [
  "enableWebsockets",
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
  if (!context.settings.routing.disablePermitInsecure) return true;
  findings.at("permitInsecure").warn("RouteError/IgnoredField", "is switched off by the administrator");
  return false;
}
