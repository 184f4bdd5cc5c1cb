import {
  error,
  everyRequest,
  type FieldPath,
  isError,
  type NodeReport,
  type Problem,
  quote,
  type Report,
  warning,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import type { Placement } from "../placements.ts";
import { mergePlacements } from "../reports.ts";
import { type CompiledProxy, isEmpty } from "./compile.ts";
import { type Conditions, joinConditions } from "./conditions.ts";
import { checkTarget } from "./include.ts";
import { FQDN_FIELD } from "./root.ts";
import type { Directory } from "./walk.ts";

/** An object that has a place in at least one tree. */
export function reportPlaced(proxy: CompiledProxy, placements: readonly Placement[]): Report {
  // A working include is no node of the tree, so its warnings are added here.
  const own = [
    ...proxy.options.problems,
    ...proxy.includes.flatMap((include) => include.problems),
    ...emptiness(proxy),
  ];
  return { object: proxy.ref, readyMode: proxy.options.readyMode, ...mergePlacements(own, placements) };
}

function emptiness(proxy: CompiledProxy): Problem[] {
  if (!isEmpty(proxy)) return [];
  const [problem, answer] = proxy.root ? [error, 404] : [warning, 502];
  return [
    problem(
      "SpecError/NothingDefined",
      ["spec"],
      `has neither routes nor includes, so requests get ${answer}`,
    ),
  ];
}

/** An object with no place is still judged in full, so that its author can mend all at once. */
export function reportUnplaced(
  proxy: CompiledProxy,
  rival: string | undefined,
  directory: Directory,
): Report {
  const reasons = whyUnplaced(proxy, rival);
  const rules = [
    ...proxy.routes.map((route) => droppedNode(route.at, route.conditions, route.problems)),
    ...proxy.includes.map((include) => {
      const findings = new Findings(include.at, [...include.problems]);
      checkTarget(include, directory.proxy(include.target), findings);
      return droppedNode(include.at, include.conditions, findings.problems);
    }),
  ];
  const { https, brokenGuards = [], brokenConveniences = [] } = proxy.root ?? {};
  const others = [...(https ? [https] : []), ...brokenGuards, ...brokenConveniences, ...proxy.brokenTcpProxy];
  return {
    object: proxy.ref,
    readyMode: proxy.options.readyMode,
    problems: [
      ...reasons,
      ...proxy.options.problems,
      ...[...others, ...rules].flatMap((node) => node.problems),
    ],
    nodes: rules.map((node) => (node.problems.some(isError) ? node : { ...node, problems: reasons })),
    parents: [],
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

function whyUnplaced({ root }: CompiledProxy, rival: string | undefined): readonly Problem[] {
  if (!root) {
    const message = "no root reaches this object; include it from a root, or give it a virtualhost";
    return [error("Orphaned/Orphaned", ["spec"], message)];
  }
  if (root.claim === undefined) return root.claimProblems;
  const message = `${quote(root.claim)} belongs to HTTPProxy ${rival}, which claimed it first`;
  return [error("VirtualHostError/DuplicateVhost", FQDN_FIELD, message)];
}
