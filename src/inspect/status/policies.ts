/* Verdicts on RoutePolicies, BackendTLSPolicies and HostGrants. */
import { type Fields, fieldsOf, itemsOf, readMeta, resources, textOf } from "../../api/index.ts";
import { watches } from "../installations/installation.ts";
import { notWatched } from "./classed.ts";
import { fault, ownConditions } from "./faults.ts";
import { isOurController, runningAs } from "./gateways.ts";
import {
  byFaults,
  byReady,
  type Context,
  conditionsOf,
  FOREIGN,
  isCurrent,
  notReady,
  UNUSED,
  unanswered,
  type Verdict,
} from "./verdict.ts";

function ancestorsOf(raw: Fields): Fields[] {
  return itemsOf(fieldsOf(raw.status).ancestors).map(fieldsOf);
}

/** For a RoutePolicy or a HostGrant. No other controller reads these kinds. */
export async function judgeOwnKind(raw: Fields, { installations }: Context): Promise<Verdict> {
  const servedBy = installations.filter((one) => watches(one, readMeta(raw).namespace));
  if (!isCurrent(raw, conditionsOf(raw)))
    return servedBy.length < Math.min(installations.length, 1)
      ? notReady(notWatched(raw))
      : unanswered(raw, servedBy);
  if (raw.kind === "HostGrant") return byFaults(conditionsOf(raw), servedBy);
  const ofAncestors = ancestorsOf(raw).map(({ conditions }) => ownConditions(conditions));
  return byReady([conditionsOf(raw), ...ofAncestors.filter((one) => isCurrent(raw, one))].flat(), servedBy);
}

export async function judgeBackendTlsPolicy(raw: Fields, context: Context): Promise<Verdict> {
  const own = ancestorsOf(raw).filter(({ controllerName }) => isOurController(controllerName, context));
  if (own.length === 0) return ancestorsOf(raw).length > 0 ? FOREIGN : withoutAncestors(raw, context);
  const servedBy = [...new Set(own.flatMap(({ controllerName }) => runningAs(controllerName, context)))];
  const conditions = own.flatMap((entry) => ownConditions(entry.conditions));
  return isCurrent(raw, conditions) ? byFaults(conditions, servedBy) : unanswered(raw, servedBy);
}

/** It has no status until a route uses its Service. With a mistyped target, the Service that was meant gets plain text. */
async function withoutAncestors(raw: Fields, { lookups }: Context): Promise<Verdict> {
  const { namespace } = readMeta(raw);
  for (const [index, target] of itemsOf(fieldsOf(raw.spec).targetRefs).map(fieldsOf).entries()) {
    const name = textOf(target.name) ?? "";
    if (target.kind !== "Service" || (await lookups.find(resources.service, namespace, name))) continue;
    const hint = await lookups.suggest(resources.service, namespace, name);
    const message = `Service ${namespace}/${name} does not exist, so the policy applies to nothing`;
    return notReady(fault("TargetNotFound", `spec.targetRefs[${index}]`, message, hint));
  }
  return UNUSED;
}
