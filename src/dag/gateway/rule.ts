/* Compiles one rule of a route of any kind, independently of its listeners. */

import type { BackendRefSpec, RuleSpec } from "../../api/index.ts";
import {
  type Code,
  concernOf,
  error,
  everyRequest,
  type FieldPath,
  type HeaderPolicy,
  isError,
  type Problem,
  type Requirement,
  type SessionPersistence,
  type Upstream,
  type Verdict,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { POLICY_KEYS, policies } from "../policy/index.ts";
import type { AppliedPolicy } from "../policy/route-policy.ts";
import { readHeaders } from "../refs/backends.ts";
import { type RouteContext, resolveUpstream } from "./backends.ts";
import { requirementsOfHeldRule } from "./external-auth.ts";
import { applyFilters, type FilterEffects, noEffects } from "./filters.ts";
import { withoutForgedHeaders } from "./foreign-backends.ts";
import { type RuleMatch, readMatch } from "./matches.ts";
import { readRuleSession } from "./session-persistence.ts";
import { readTiming, type Timing } from "./timeouts.ts";

/** A share of a rule's traffic. With neither an upstream nor a redirect, it gets an error. */
export interface Target {
  readonly weight: number;
  readonly upstream: Upstream | undefined;
  readonly effects: FilterEffects;
  /** The administrator's header policy. */
  readonly headers?: HeaderPolicy | undefined;
}

export interface Rule {
  readonly at: FieldPath;
  readonly matches: readonly RuleMatch[];
  /** Empty if the rule is held. */
  readonly targets: readonly Target[];
  /** Those below the listener's, without those of single backends. */
  readonly routePolicies: readonly AppliedPolicy[];
  /** What a held rule would have required, so that no other namespace can serve paths below it meanwhile. */
  readonly requirements?: readonly Requirement[];
  readonly timing: Timing;
  readonly sessionPersistence?: SessionPersistence;
  readonly allowsWebsockets: boolean;
  readonly verdict: Verdict;
  readonly problems: readonly Problem[];
}

export function readRule(
  spec: RuleSpec,
  at: FieldPath,
  attached: readonly AppliedPolicy[],
  context: RouteContext,
): Rule {
  const findings = new Findings(at);
  const isGrpc = context.object.kind === "GRPCRoute";
  const matches = (spec.matches?.length ? spec.matches : [{}]).map((match, index) =>
    readMatch(match, isGrpc, findings.at("matches", index)),
  );
  const timing = readTiming(spec, context, findings);
  const sessionPersistence = readRuleSession(spec, findings);
  const effects = applyFilters({ ...noEffects, routePolicies: attached }, spec.filters, context, findings);
  const backends = spec.backendRefs.map((backend, index) =>
    readTarget(backend, effects, context, findings.at("backendRefs", index)),
  );
  const targets =
    effects.redirect && !effects.isBroken
      ? [{ weight: 1, upstream: undefined, effects }]
      : backends.filter(({ weight }) => weight > 0);
  checkCombinations(targets, matches, findings);

  const verdict = verdictOf(targets, findings);
  return {
    at,
    matches,
    targets: verdict === "held" ? [] : targets,
    routePolicies: effects.routePolicies,
    ...(verdict === "held" && { requirements: requirementsOfHeldRule(spec, context) }),
    timing,
    ...(sessionPersistence && { sessionPersistence }),
    allowsWebsockets: !isGrpc,
    verdict,
    problems: findings.problems,
  };
}

/** An error in the spec itself, as opposed to one in an object that the spec refers to. */
export function isSpecError(problem: Problem): boolean {
  return isError(problem) && concernOf(problem) === "spec";
}

function readTarget(
  spec: BackendRefSpec,
  ofRule: FilterEffects,
  context: RouteContext,
  findings: Findings,
): Target {
  const effects = applyFilters(ofRule, spec.filters, context, findings);
  const upstream = resolveUpstream(spec, context, findings);
  if (effects.isBroken)
    return {
      weight: spec.weight,
      upstream: undefined,
      effects: { ...noEffects, routePolicies: effects.routePolicies },
    };
  const { object, settings, limits } = context;
  const options = { usesDefaultHeaders: settings.routing.headers.onGateways };
  const headers =
    upstream &&
    readHeaders(
      { name: upstream.service },
      upstream.port,
      options,
      { namespace: object.namespace, settings, limits },
      findings,
    );
  return {
    weight: spec.weight,
    upstream,
    headers,
    effects: withoutForgedHeaders(effects, upstream, context, findings),
  };
}

function checkCombinations(
  targets: readonly Target[],
  matches: readonly RuleMatch[],
  findings: Findings,
): void {
  const all = targets.map(({ effects }) => effects);
  const replacesPrefix = all.some(({ rewrite, redirect }) => (redirect ?? rewrite)?.prefix !== undefined);
  if (
    replacesPrefix &&
    matches.some(({ match }) => match.path.kind === "exact" || match.path.kind === "regex")
  ) {
    findings.error("GatewayError/IncompatibleFilters", "ReplacePrefixMatch needs a match of type PathPrefix");
  }
  if (all.some(({ redirect, rewrite }) => redirect && rewrite))
    findings.error("GatewayError/IncompatibleFilters", "cannot both redirect and rewrite");
  const ignored = POLICY_KEYS.filter(
    (key) =>
      key !== "headers" &&
      key !== "externalAuth" &&
      all.some(({ redirect, policy }) => redirect && policy[key]),
  );
  if (ignored.length > 0) {
    const names = ignored.map((key) => policies[key].name).join(" and ");
    findings.warn("RouteError/IgnoredField", `a redirect ignores the filters for ${names}`);
  }
}

function verdictOf(targets: readonly Target[], findings: Findings): Verdict {
  if (findings.problems.some(isSpecError)) return "held";
  if (targets.some(({ upstream, effects }) => upstream || effects.redirect))
    return findings.hasError ? "degraded" : "serving";
  if (!findings.hasError)
    findings.warn("GatewayError/NoBackends", "has no backend with a weight, so it refuses its traffic");
  return "held";
}

/** For a rule whose matches were not read. */
export function heldRule(at: FieldPath, code: Code, message: string): Rule {
  return {
    at,
    matches: [{ match: everyRequest, grpcMethod: 0, isWidened: true }],
    targets: [],
    routePolicies: [],
    timing: {},
    allowsWebsockets: false,
    verdict: "held",
    problems: [error(code, at, message)],
  };
}

/** Of its backends and their mirrors. */
export function upstreamsOf({ targets }: Rule): Upstream[] {
  return targets.flatMap(({ upstream, effects }) =>
    [{ upstream }, ...(effects.policy.mirrors ?? [])].flatMap((one) => one.upstream ?? []),
  );
}
