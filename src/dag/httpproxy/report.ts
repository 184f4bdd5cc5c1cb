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
import { mergePlacements, type Standing } from "../reports/index.ts";
import { type CompiledProxy, isEmpty } from "./compile.ts";
import { type Conditions, joinConditions } from "./conditions.ts";
import { checkTarget } from "./include.ts";
import { type PlacesOf, unmetRequests } from "./parents.ts";
import { ownerOf, type ProxyLookup } from "./proxy-index.ts";
import { FQDN_FIELD } from "./root.ts";

export function reportOn(proxy: CompiledProxy, directory: ProxyLookup, placesOf: PlacesOf): Report {
  const { ref: object, options, fallback, recording } = proxy;
  const standing = standingOf(proxy, directory, placesOf);
  // The problems of the spec as it is written come first. Those of the one that serves are marked as such.
  const ofServing = standing.problems.filter(isError).map((problem) => ({
    ...problem,
    message: `${problem.message} (in generation ${fallback?.generation}, which serves)`,
  }));
  const problems = fallback ? [...fallback.problems, ...ofServing] : standing.problems;
  return {
    object,
    ...standing,
    readyMode: options.readyMode,
    problems: uniqueProblems([...problems, ...options.problems]),
    fallback: fallback && { generation: fallback.generation, faults: fallback.faults },
    recording: problems.some(isError) && recording !== "unwanted" ? "settled" : recording,
  };
}

/** How one version of an object fares, whatever it falls back to. */
export function standingOf(proxy: CompiledProxy, directory: ProxyLookup, placesOf: PlacesOf): Standing {
  const places = placesOf(proxy.id);
  const unmet = unmetRequests(proxy, directory, placesOf);
  if (places.length === 0) return unplaced(proxy, whyUnplaced(proxy, unmet, directory), directory);
  // A working include or grant is no node of the tree, so its warnings are added here.
  const ofLinks = [
    ...proxy.includes,
    ...proxy.grants,
    ...(proxy.tcpProxy?.include ? [proxy.tcpProxy] : []),
  ].flatMap((link) => link.problems);
  const hasRoutes = places.some((place) => place.total > 0);
  return mergePlacements([...unmet, ...ofLinks, ...(hasRoutes ? [] : emptiness(proxy))], places);
}

/** One that names who may attach is waiting for them, which is no fault. */
function emptiness(proxy: CompiledProxy): Problem[] {
  if (!isEmpty(proxy) || proxy.awaitsChildren) return [];
  const message = "has neither routes, includes nor attached children";
  if (!proxy.root) return [warning("SpecError/NothingDefined", ["spec"], message)];
  return [
    error(
      "SpecError/NothingDefined",
      ["spec"],
      `${message}, so requests get 404; to wait for children, write allowChildren`,
    ),
  ];
}

/** An object with no place is still judged in full, so that its author can mend all at once. */
function unplaced(proxy: CompiledProxy, reasons: readonly Problem[], directory: ProxyLookup): Standing {
  const rules = [
    ...proxy.routes.map((route) => droppedNode(route.at, route.conditions, route.problems)),
    ...proxy.includes.map((include) => {
      const findings = new Findings(include.at, [...include.problems]);
      checkTarget(include, directory.proxy(include.target), findings);
      return droppedNode(include.at, include.conditions, findings.problems);
    }),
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
  directory: ProxyLookup,
): readonly Problem[] {
  if (!root) {
    const message =
      "no root reaches this object; include it from a root, or name its parent in virtualhost.from";
    return unmet.length > 0 ? unmet : [error("Orphaned/Orphaned", ["spec"], message)];
  }
  if (root.claim === undefined) return root.claimProblems;
  const message = `${quote(root.claim)} belongs to HTTPProxy ${ownerOf(root.claim, directory)}, which claimed it first`;
  return [error("VirtualHostError/DuplicateVhost", FQDN_FIELD, message)];
}
