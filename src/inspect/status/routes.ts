/* Verdicts on Gateway API routes, parent by parent. */
import {
  type Fields,
  fieldsOf,
  itemsOf,
  type ResourceType,
  readMeta,
  resources,
  textOf,
} from "../../api/index.ts";
import { refKey } from "../../status/gateway/entries.ts";
import { NO_READY_ENVOY } from "../../status/gateway/programmed.ts";
import { writersOf } from "../installations/installation.ts";
import { type Fault, fault, ownConditions } from "./faults.ts";
import {
  binding,
  entriesOf,
  isOurController,
  keyOfParent,
  ownerOfParent,
  runningAs,
  withoutAnswer,
} from "./gateways.ts";
import {
  byReady,
  type Context,
  conditionsOf,
  FOREIGN,
  isCurrent,
  notReady,
  type Verdict,
  worstOf,
} from "./verdict.ts";

export async function judgeRoute(raw: Fields, context: Context): Promise<Verdict> {
  const refs = itemsOf(fieldsOf(raw.spec).parentRefs).map(fieldsOf);
  // Some controllers let a route with no parent be included by another route.
  if (refs.length === 0 && entriesOf(raw).some((entry) => !isOurEntry(raw, entry, context))) return FOREIGN;
  if (refs.length === 0)
    return notReady(fault("NoParent", "spec.parentRefs", "names no parent, so nothing serves it"));
  return worstOf(
    await Promise.all(refs.map((ref, index) => judgeParent(raw, ref, `spec.parentRefs[${index}]`, context))),
  );
}

async function judgeParent(raw: Fields, ref: Fields, field: string, context: Context): Promise<Verdict> {
  // Some controllers write the default namespace into their entries.
  const keyOf = (one: unknown): string => refKey({ namespace: readMeta(raw).namespace, ...fieldsOf(one) });
  const entries = entriesOf(raw).filter(({ parentRef }) => keyOf(parentRef) === keyOf(ref));
  const own = entries.find((entry) => isOurEntry(raw, entry, context));
  const conditions = ownConditions(own?.conditions);
  if (own && isCurrent(raw, conditions)) {
    const usesSharedEnvoys = binding(keyOfParent(raw, ref), context).length > 0;
    const verdict = { ...byReady(conditions, runningAs(own.controllerName, context)), usesSharedEnvoys };
    const outage =
      verdict.state === "ready" && !usesSharedEnvoys && (await outageOf(raw, ref, field, context));
    return outage ? worstOf([verdict, notReady(outage)]) : verdict;
  }
  const owner = await ownerOfParent(raw, ref, field, context);
  if (owner.is !== "ours" && entries.some((entry) => entry !== own)) return FOREIGN;
  return withoutAnswer(raw, owner, field);
}

/** A route stays Ready while Envoys come and go, so only its Gateway says that none is left. */
async function outageOf(
  route: Fields,
  ref: Fields,
  field: string,
  context: Context,
): Promise<Fault | undefined> {
  const find = async (type: ResourceType, key: string): Promise<Fields> => {
    const [namespace = "", name = ""] = key.split("/");
    return fieldsOf(await context.lookups.find(type, namespace, name));
  };
  const set = ref.kind === "ListenerSet" && (await find(resources.listenerSet, keyOfParent(route, ref)));
  const key = set ? keyOfParent(set, fieldsOf(fieldsOf(set.spec).parentRef)) : keyOfParent(route, ref);
  const programmed = conditionsOf(await find(resources.gateway, key)).find(
    ({ type }) => type === "Programmed",
  );
  return textOf(programmed?.message)?.includes(NO_READY_ENVOY)
    ? fault("ParentNotProgrammed", field, `none of the Envoys of Gateway ${key} is ready`)
    : undefined;
}

/** An installation whose settings we cannot read may have any controller name. Only we give a route a Ready condition. */
function isOurEntry(route: Fields, { controllerName, conditions }: Fields, context: Context): boolean {
  if (isOurController(controllerName, context)) return true;
  return writersOf(route).length > 0 && ownConditions(conditions).some(({ type }) => type === "Ready");
}
