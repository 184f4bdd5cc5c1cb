import { mapInSteps, type Steps } from "../../incremental/index.ts";
import {
  error,
  everyRequest,
  type FieldPath,
  isError,
  type NodeReport,
  type Problem,
  quote,
  type Report,
  uniqueProblems,
  warning,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { mergePlacements, type Outcome } from "../reports/index.ts";
import { type CompiledProxy, isEmpty } from "./compile.ts";
import { type Conditions, joinConditions } from "./conditions.ts";
import { checkTarget } from "./include.ts";
import { type PlacementsOf, unmetRequests } from "./parents.ts";
import { ownerOf, type ProxyLookup } from "./proxy-index.ts";
import { FQDN_FIELD } from "./root.ts";

export function* reportOn(
  proxy: CompiledProxy,
  lookup: ProxyLookup,
  placementsOf: PlacementsOf,
): Steps<Report> {
  const { ref: object, options, fallback, recording } = proxy;
  const outcome = yield* outcomeOf(proxy, lookup, placementsOf);
  // The current spec's problems come first. Errors of the older spec that serves name its generation.
  const ofServing = outcome.problems.filter(isError).map((problem) => ({
    ...problem,
    message: `${problem.message} (in generation ${fallback?.generation}, which serves)`,
  }));
  const problems = fallback ? [...fallback.problems, ...ofServing] : outcome.problems;
  return {
    object,
    ...outcome,
    readyMode: options.readyMode,
    problems: uniqueProblems([...problems, ...options.problems]),
    fallback: fallback && { generation: fallback.generation, faults: fallback.faults },
    recording: problems.some(isError) && recording !== "unwanted" ? "settled" : recording,
  };
}

/** The outcome of one version of an object, regardless of Fall Back. */
export function* outcomeOf(
  proxy: CompiledProxy,
  lookup: ProxyLookup,
  placementsOf: PlacementsOf,
): Steps<Outcome> {
  const places = placementsOf(proxy.id);
  const unmet = unmetRequests(proxy, lookup, placementsOf);
  if (places.length === 0) return yield* unplaced(proxy, whyUnplaced(proxy, unmet, lookup), lookup);
  // A working include or grant is no node of the tree, so its warnings are added here.
  const ofLinks = [
    ...proxy.includes,
    ...proxy.grants,
    ...(proxy.tcpProxy?.include ? [proxy.tcpProxy] : []),
  ].flatMap((link) => link.problems);
  const hasRoutes = places.some((place) => place.total > 0);
  return yield* mergePlacements([...unmet, ...ofLinks, ...(hasRoutes ? [] : emptiness(proxy))], places);
}

/** An object with `allowChildren` may be empty: it is waiting for children. */
function emptiness(proxy: CompiledProxy): Problem[] {
  if (!isEmpty(proxy) || proxy.hasAllowChildren) return [];
  const message = "has neither routes, includes nor attached children";
  if (!proxy.root) return [warning("SpecError/NothingDefined", ["spec"], message)];
  const remedy = "to wait for children, write allowChildren";
  return [error("SpecError/NothingDefined", ["spec"], `${message}, so requests get 404; ${remedy}`)];
}

/** An object that is on no host is still validated in full, so that its author can fix everything at once. */
function* unplaced(proxy: CompiledProxy, reasons: readonly Problem[], lookup: ProxyLookup): Steps<Outcome> {
  const rules = [
    ...(yield* mapInSteps(proxy.routes, (route) => droppedNode(route.at, route.conditions, route.problems))),
    ...(yield* mapInSteps(proxy.includes, (include) => {
      const findings = new Findings(include.at, [...include.problems]);
      checkTarget(include, proxy.ref.namespace, lookup, findings);
      return droppedNode(include.at, include.conditions, findings.problems);
    })),
  ];
  const others = [
    ...(proxy.root?.https ? [proxy.root.https] : []),
    ...proxy.otherNodes,
    ...proxy.grants,
    ...(proxy.tcpProxy ? [proxy.tcpProxy] : []),
  ];
  return {
    notAccepted: reasons,
    isOrphan: !proxy.root,
    problems: [...reasons, ...[...others, ...rules].flatMap((node) => node.problems)],
    nodes: rules.map((node) => (node.problems.some(isError) ? node : { ...node, problems: reasons })),
    parents: [],
    shares: [],
    score: { serving: 0, total: rules.length },
    servesAny: false,
    losses: [],
    hasOwnLoss: true,
  };
}

function droppedNode(at: FieldPath, conditions: Conditions, problems: readonly Problem[]): NodeReport {
  const [match] = joinConditions(everyRequest, conditions, new Findings(at)).matches;
  return { at, match, verdict: "dropped", problems };
}

function whyUnplaced(
  { root }: CompiledProxy,
  unmet: readonly Problem[],
  lookup: ProxyLookup,
): readonly Problem[] {
  if (!root) {
    const message =
      "no root reaches this object; include it from a root, or name its parent in virtualhost.from";
    return unmet.length > 0 ? unmet : [error("Orphaned/Orphaned", ["spec"], message)];
  }
  if (root.claim === undefined) return root.claimProblems;
  const message = `${quote(root.claim)} belongs to HTTPProxy ${ownerOf(root.claim, lookup)}, which claimed it first`;
  return [error("VirtualHostError/DuplicateVhost", FQDN_FIELD, message)];
}
