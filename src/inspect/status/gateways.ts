/* Verdicts on GatewayClasses, Gateways and ListenerSets, and whose a parent is. */
import {
  type Fields,
  fieldsOf,
  GATEWAY_GROUP,
  itemsOf,
  objectKey,
  readMeta,
  resources,
  textOf,
} from "../../api/index.ts";
import { didYouMean } from "../../config/nearest.ts";
import { quote } from "../../model/index.ts";
import { type Installation, watches, writersOf } from "../installations/installation.ts";
import { FORBIDDEN } from "../object-reader.ts";
import { notWatched } from "./classed.ts";
import { fault, ownConditions } from "./faults.ts";
import {
  byFaults,
  type Context,
  conditionsOf,
  FOREIGN,
  isCurrent,
  notReady,
  unanswered,
  type Verdict,
} from "./verdict.ts";

export function isOurController(name: unknown, { selectors }: Context): boolean {
  return (
    String(name).startsWith("bulkhead.dev/") ||
    selectors.some(({ settings }) => settings.gateway.controllerName === name)
  );
}

export function runningAs(name: unknown, { installations }: Context): Installation[] {
  return installations.filter(({ settings }) => settings.gateway.controllerName === name);
}

export async function judgeGatewayClass(raw: Fields, context: Context): Promise<Verdict> {
  const name = textOf(fieldsOf(raw.spec).controllerName) ?? "";
  const [servedBy, conditions] = [runningAs(name, context), conditionsOf(raw)];
  const isOurs = isOurController(name, context) || writersOf(raw).length > 0;
  if (isCurrent(raw, conditions)) return isOurs ? byFaults(conditions, servedBy) : FOREIGN;
  const known = context.selectors.map(({ settings }) => settings.gateway.controllerName);
  if (known.includes(name)) return unanswered(raw, servedBy);
  const hint = didYouMean(name, known);
  if (!isOurs && !hint) return FOREIGN;
  const message = `no controller has answered to the name ${quote(name)}`;
  return notReady(
    fault(
      "ControllerNotFound",
      "spec.controllerName",
      message,
      hint ?? `Bulkhead's is ${known.join(" or ")}`,
    ),
  );
}

/** Whose a Gateway or a ListenerSet is, as far as its parents tell. */
type Owner =
  | { readonly is: "ours"; readonly servedBy: readonly Installation[] }
  | { readonly is: "foreign" | "unknown" }
  | { readonly is: "missing"; readonly verdict: Verdict };

async function ownerOf(raw: Fields, context: Context): Promise<Owner> {
  const spec = fieldsOf(raw.spec);
  if (raw.kind === "ListenerSet")
    return ownerOfParent(raw, fieldsOf(spec.parentRef), "spec.parentRef", context);
  const { namespace, name } = readMeta(raw);
  const isBound = context.selectors.some(
    ({ settings }) => settings.gateway.bound === objectKey(namespace, name),
  );
  if (isBound) return { is: "ours", servedBy: binding(objectKey(namespace, name), context) };

  const className = textOf(spec.gatewayClassName) ?? "";
  const gatewayClass = await context.lookups.find(resources.gatewayClass, "", className);
  if (gatewayClass === FORBIDDEN) return { is: "unknown" };
  if (!gatewayClass) {
    const hint = await context.lookups.suggest(resources.gatewayClass, "", className);
    const cause = fault(
      "ClassNotFound",
      "spec.gatewayClassName",
      `GatewayClass ${quote(className)} does not exist`,
      hint,
    );
    return { is: "missing", verdict: notReady(cause) };
  }
  if ((await judgeGatewayClass(gatewayClass, context)).state === "foreign") return { is: "foreign" };
  return { is: "ours", servedBy: runningAs(fieldsOf(gatewayClass.spec).controllerName, context) };
}

export function binding(gateway: string, { installations }: Context): Installation[] {
  return installations.filter(({ settings }) => settings.gateway.bound === gateway);
}

export function keyOfParent(child: Fields, ref: Fields): string {
  return objectKey(textOf(ref.namespace) ?? readMeta(child).namespace, textOf(ref.name) ?? "");
}

export async function ownerOfParent(
  child: Fields,
  ref: Fields,
  field: string,
  context: Context,
): Promise<Owner> {
  const { group = GATEWAY_GROUP, kind = "Gateway" } = ref;
  const kinds =
    child.kind === "ListenerSet" ? [resources.gateway] : [resources.gateway, resources.listenerSet];
  const type = kinds.find((one) => one.kind === kind);
  if (group !== GATEWAY_GROUP || !type) return ownerOfOtherKind(`${group}/${kind}`, field);

  const key = keyOfParent(child, ref);
  const [namespace = "", name = ""] = key.split("/");
  const missing = (reason: string, message: string, hint?: string): Owner => ({
    is: "missing",
    verdict: notReady(fault(reason, field, message, hint)),
  });
  const parent = await context.lookups.find(type, namespace, name);
  if (parent === FORBIDDEN) {
    if (binding(key, context).length > 0) return { is: "ours", servedBy: binding(key, context) };
    const message = `no controller has answered for ${type.kind} ${key}, which may not exist; you may not read it`;
    return missing("NoAnswerForParent", message, didYouMean(key, await knownParents(child, context)));
  }
  if (!parent) {
    const hint = await context.lookups.suggestAnywhere(type, namespace, name);
    return missing("ParentNotFound", `${type.kind} ${key} does not exist`, hint);
  }
  const owner = await ownerOf(parent, context);
  if (owner.is !== "ours" && isForeignAnswer(parent, context)) return { is: "foreign" };
  return owner.is === "missing"
    ? missing("ParentNotServing", `no controller serves ${type.kind} ${key}`)
    : owner;
}

/** A mesh takes a Service as the parent, but a kind or a group that is nearly Gateway's is a mistake. */
function ownerOfOtherKind(written: string, field: string): Owner {
  const hint =
    written === "/Gateway"
      ? `did you mean the group ${GATEWAY_GROUP}?`
      : didYouMean(written, [`${GATEWAY_GROUP}/Gateway`, `${GATEWAY_GROUP}/ListenerSet`]);
  if (!hint || written.endsWith("/XListenerSet")) return { is: "foreign" };
  const cause = fault("ParentNotFound", field, `${quote(written)} is no kind of parent`, hint);
  return { is: "missing", verdict: notReady(cause) };
}

/** For a user who may not list Gateways: those that answer for the other routes of the namespace. */
async function knownParents(child: Fields, { lookups, selectors }: Context): Promise<string[]> {
  const answered = await lookups.collect(resources.httpRoute, readMeta(child).namespace, (route) =>
    entriesOf(route).map(({ parentRef }) => keyOfParent(route, fieldsOf(parentRef))),
  );
  return [...selectors.flatMap(({ settings }) => settings.gateway.bound ?? []), ...answered];
}

/** We start the message of Programmed with our controller's name. */
function signatureOf(raw: Fields, context: Context): string | undefined {
  const programmed = conditionsOf(raw).find(({ type }) => type === "Programmed");
  const name = /^(\S+\/\S+): /.exec(textOf(programmed?.message) ?? "")?.[1];
  return isOurController(name, context) || writersOf(raw).length > 0 ? name : undefined;
}

function isForeignAnswer(raw: Fields, context: Context): boolean {
  return !signatureOf(raw, context) && conditionsOf(raw).some(({ status }) => status !== "Unknown");
}

/** For a Gateway or a ListenerSet. */
export async function judgeGateway(raw: Fields, context: Context): Promise<Verdict> {
  const [signature, conditions] = [signatureOf(raw, context), conditionsOf(raw)];
  if (signature && isCurrent(raw, conditions)) {
    const unsigned = conditions.map((one) => ({
      ...one,
      message: textOf(one.message)?.replace(`${signature}: `, ""),
    }));
    const listeners = itemsOf(fieldsOf(raw.status).listeners).map(fieldsOf);
    // A listener is Pending only while its Gateway is not accepted, which says more.
    const ofListeners = listeners
      .flatMap((listener) => ownConditions(listener.conditions))
      .filter(({ reason }) => reason !== "Pending");
    return byFaults([...ofListeners, ...unsigned], runningAs(signature, context));
  }
  const owner = await ownerOf(raw, context);
  return owner.is !== "ours" && isForeignAnswer(raw, context) ? FOREIGN : withoutAnswer(raw, owner);
}

export function withoutAnswer(raw: Fields, owner: Owner, field?: string): Verdict {
  if (owner.is === "missing") return owner.verdict;
  if (owner.is !== "ours") return owner.is === "foreign" ? FOREIGN : unanswered(raw, [], field);
  const isUnseen =
    owner.servedBy.length > 0 && !owner.servedBy.some((one) => watches(one, readMeta(raw).namespace));
  return isUnseen ? notReady(notWatched(raw)) : unanswered(raw, owner.servedBy, field);
}

export function entriesOf(route: Fields): Fields[] {
  return itemsOf(fieldsOf(route.status).parents).map(fieldsOf);
}
