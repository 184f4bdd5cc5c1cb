import type { RuleMatchSpec, RuleSpec } from "../../api/index.ts";
import type { Steps } from "../../incremental/index.ts";
import { bytesOf, bytesOfSpellings, copiesOf, countInstructions, type Size, sumOf } from "../hosts/size.ts";
import type { HostPolicy } from "../policy/merge.ts";
import { sizeOfPolicies } from "../policy/route-policies.ts";
import { SESSION_SCRIPT_BYTES } from "../policy/session-persistence.ts";
import type { Attachment } from "./attachment.ts";
import type { Rule } from "./rule.ts";

/** A route is built under each name on each listener. */
export function copiesOn(attachments: readonly Attachment[]): number {
  return (
    sumOf(
      attachments.flatMap(({ hostnames }) => hostnames),
      ({ name }) => copiesOf(name),
    ) || 1
  );
}

/** A rule is built for each of its matches and backends. */
export function* sizeOfRules(rules: readonly RuleSpec[]): Steps<Size> {
  const ofRules = sumOf(rules, ({ matches = [], backendRefs, ...shared }) => {
    // A backend in another namespace may get fewer of the rule's header edits, and then has an action of its own.
    const editsHeaders = shared.filters?.some(({ requestHeaderModifier }) => requestHeaderModifier);
    const actions = backendRefs.some(({ filters, namespace }) => filters || (namespace && editsHeaders))
      ? backendRefs.length
      : 1;
    const ofBackends = bytesOf(backendRefs) + sumOf(backendRefs, overheadOf);
    const ofShared = bytesOf(shared) + overheadOf(shared);
    // Each backend's sessions have a route of their own, and each route has the script.
    const routes = shared.sessionPersistence ? actions + backendRefs.length : actions;
    const ofRoute = shared.sessionPersistence ? ofShared + SESSION_SCRIPT_BYTES : ofShared;
    return bytesOf(matches) * routes + (matches.length || 1) * (ofBackends + ofRoute * routes);
  });
  const instructions = yield* countInstructions(
    rules.flatMap(({ matches = [] }) => matches.flatMap(regexesIn)),
  );
  return { bytes: ofRules, instructions };
}

/** About the size of an ext_authz filter, without its lists of headers. */
const BYTES_PER_EXTERNAL_AUTH = 1200;

/** What the filters take in Envoy beyond their own text. */
function overheadOf({ filters = [] }: Pick<RuleSpec, "filters">): number {
  return sumOf(
    filters,
    ({ requestHeaderModifier, externalAuth }) =>
      bytesOfSpellings(requestHeaderModifier) + (externalAuth ? BYTES_PER_EXTERNAL_AUTH : 0),
  );
}

function regexesIn({ path, method, headers = [], queryParams = [] }: RuleMatchSpec): (string | undefined)[] {
  const isRegex = (test: { type: string } | undefined): boolean => test?.type === "RegularExpression";
  const call = typeof method === "object" && isRegex(method) ? [method.service, method.method] : [];
  return [...call, ...[path, ...headers, ...queryParams].filter(isRegex).map((test) => test?.value)];
}

/** What RoutePolicies add to one copy of these rules, in bytes. */
export function bytesOfPolicies(rules: readonly Rule[], { routePolicies: ofHost }: HostPolicy): number {
  return sumOf(rules, ({ matches, targets }) => {
    const actions = new Set(targets.map(({ effects }) => effects));
    return matches.length * sumOf([...actions], ({ routePolicies }) => sizeOfPolicies(ofHost, routePolicies));
  });
}
