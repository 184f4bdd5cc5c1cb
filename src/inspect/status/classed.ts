/* Verdicts on the kinds that choose their controller by an ingress class: HTTPProxy, Ingress and ExtensionService. */
import {
  type Fields,
  fieldsOf,
  itemsOf,
  objectKey,
  readIngress,
  readIngressClass,
  readMeta,
  resources,
} from "../../api/index.ts";
import { readIngressStatus } from "../../api/ingress-status.ts";
import { didYouMean } from "../../config/nearest.ts";
import { INGRESS_CONTROLLER, isForIngressNginx } from "../../dag/index.ts";
import { readOptions } from "../../dag/inputs/options.ts";
import { formatPath, quote } from "../../model/index.ts";
import { readAddressManager } from "../../status/address-owner.ts";
import {
  classesOf,
  classField,
  classIn,
  type Installation,
  type Selector,
  takesByClass,
  watches,
  writersOf,
} from "../installations/installation.ts";
import { FORBIDDEN } from "../object-reader.ts";
import { type Fault, fault, faultsInLists } from "./faults.ts";
import {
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

interface Claim {
  /** The installations that take the object. */
  readonly servedBy: readonly Installation[];
  /** The first of them, or if none was found, the assumed settings if those take it. */
  readonly selector: Selector | undefined;
  /** Its status is from installations that do not take it any more, as after an edit of its class. */
  readonly isAbandoned: boolean;
  /** Of the IngressClass that it names. */
  readonly classController: string | undefined;
  readonly areClassesReadable: boolean;
}

async function claimOn(raw: Fields, { installations, selectors, lookups }: Context): Promise<Claim> {
  const { namespace, name } = readMeta(raw);
  const found = classIn(raw) ? await lookups.find(resources.ingressClass, "", classIn(raw)) : undefined;
  const classController = found && found !== FORBIDDEN ? readIngressClass(found) : undefined;
  const isConfigured = ({ settings }: Selector): boolean =>
    raw.kind === "ExtensionService" &&
    Object.values(settings.envoy.extensionServices).some(
      (one) => one?.service === objectKey(namespace, name),
    );
  const takes = (one: Selector): boolean =>
    watches(one, namespace) && (takesByClass(one, raw, classController) || isConfigured(one));
  const [servedBy, writers] = [installations.filter(takes), writersOf(raw)];
  const areWritersKnown = writers.every((writer) => installations.some((one) => one.name === writer));
  return {
    servedBy,
    selector: selectors.find(takes),
    isAbandoned: servedBy.length === 0 && writers.length > 0 && areWritersKnown,
    classController,
    areClassesReadable: found !== FORBIDDEN,
  };
}

/** For an HTTPProxy or an ExtensionService. */
export async function judgeContourKind(raw: Fields, context: Context): Promise<Verdict> {
  const [claim, conditions] = [await claimOn(raw, context), conditionsOf(raw)];
  const isAnswered = shownStatus(raw)?.isCurrent;
  if (isAnswered && !claim.isAbandoned)
    return { ...byReady(conditions, claim.servedBy), usesSharedEnvoys: true };
  if (claim.servedBy.length > 0) return unanswered(raw, claim.servedBy);
  if (isCurrent(raw, conditions) && !isAnswered) return FOREIGN;
  if (claim.selector) return unanswered(raw, []);
  // A route may use an ExtensionService of any class.
  return raw.kind === "ExtensionService" ? UNUSED : notTaken(raw, claim, context);
}

export async function judgeIngress(raw: Fields, context: Context): Promise<Verdict> {
  const [claim, shown] = [await claimOn(raw, context), readIngressStatus(raw)];
  const { servedBy, selector } = claim;
  if (shown?.isCurrent && !claim.isAbandoned) {
    const conditions = shown.ready ? [{ type: "Ready", ...shown.ready }] : [];
    return { ...byReady(conditions, servedBy, faultsInLists({ ...shown })), usesSharedEnvoys: true };
  }
  if (servedBy.length === 0 && hasForeignAddress(raw)) return FOREIGN;
  if (!selector) return notTaken(raw, claim, context);
  const leftTo = statusLeftTo(raw, selector);
  if (leftTo) {
    const message = `Bulkhead serves it, but leaves its status to ${leftTo}`;
    return { state: "unreported", faults: [{ severity: "warning", reason: "NoStatus", message }], servedBy };
  }
  const isSilent = !shown && readOptions(readMeta(raw), selector.settings).readyMode === "Off";
  return isSilent ? { state: "unconfirmed", faults: [], servedBy } : unanswered(raw, servedBy);
}

function statusLeftTo(raw: Fields, { settings }: Selector): string | undefined {
  if (isForIngressNginx(readIngress(raw), settings))
    return settings.routing.ingressNginx.mode === "beside" ? "ingress-nginx" : undefined;
  const isLeft = classIn(raw) === "" && settings.routing.unclassedIngresses !== "takeOver";
  return isLeft && hasForeignAddress(raw) ? "the controller that wrote its address" : undefined;
}

function hasForeignAddress(raw: Fields): boolean {
  const addresses = itemsOf(fieldsOf(fieldsOf(raw.status).loadBalancer).ingress);
  return addresses.length > 0 && !/^bulkhead(\/|$)/.test(readAddressManager(raw) ?? "");
}

/** For an object that no installation takes, and that no other controller has answered. */
async function notTaken(raw: Fields, claim: Claim, context: Context): Promise<Verdict> {
  const { classController, areClassesReadable } = claim;
  const [name, field] = [classIn(raw), formatPath(classField(raw))];
  if (classController !== undefined && classController !== INGRESS_CONTROLLER) return FOREIGN;
  const ingressClasses = await context.lookups.all(resources.ingressClass);
  if (!name && ingressClasses.some((one) => readIngressClass(one) !== INGRESS_CONTROLLER)) return FOREIGN;
  if (context.selectors.some((one) => takesByClass(one, raw, classController)))
    return notReady(notWatched(raw));

  // Without the settings, the objects that we have answered show which classes are ours.
  const isGuessing = context.installations.length === 0;
  const ours = [
    ...new Set([...(isGuessing ? await answeredClasses(raw, context) : []), ...classesOf(context.selectors)]),
  ];
  if (ours.includes(name) && isGuessing) return unanswered(raw, []);
  const hint = didYouMean(name, [...ours, ...ingressClasses.map((one) => readMeta(one).name)]);
  const subject = name ? `class ${quote(name)}` : "an object with no class";
  const cause = fault("ClassNotServed", field, `no controller has answered for ${subject}`);
  if (name && areClassesReadable && !classController)
    return notReady({
      ...cause,
      reason: "ClassNotFound",
      message: `IngressClass ${quote(name)} does not exist, and no controller has answered`,
      hint: hint ?? `Bulkhead serves ${ours.join(", ")}`,
    });
  if (hint || classController || shownStatus(raw)) return notReady({ ...cause, hint });
  // It may be the class of a controller that writes no status.
  const isUnclassedOfOurs = !name && ingressClasses.length > 0;
  return isUnclassedOfOurs ? notReady(cause) : { ...FOREIGN, faults: [{ ...cause, severity: "warning" }] };
}

/** Undefined if it has no status of ours. */
function shownStatus(raw: Fields): { readonly isCurrent: boolean } | undefined {
  if (raw.kind === "Ingress") return readIngressStatus(raw);
  // Contour writes only Valid.
  const ours = conditionsOf(raw).filter(({ type }) => type === "ResolvedRefs");
  return ours.length > 0 ? { isCurrent: isCurrent(raw, ours) } : undefined;
}

async function answeredClasses(raw: Fields, { lookups }: Context): Promise<string[]> {
  const types = [resources.ingress, resources.httpProxy];
  const pick = (one: Fields): string[] => (shownStatus(one)?.isCurrent && classIn(one) ? [classIn(one)] : []);
  return (
    await Promise.all(types.map((type) => lookups.collect(type, readMeta(raw).namespace, pick)))
  ).flat();
}

export function notWatched(raw: Fields): Fault {
  return fault(
    "NotWatched",
    "metadata.namespace",
    `Bulkhead does not watch namespace ${readMeta(raw).namespace}`,
  );
}
