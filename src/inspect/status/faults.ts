/* Reads the faults back out of an object's conditions. */
import { type Fields, fieldsOf, itemsOf, textOf } from "../../api/index.ts";

export interface Fault {
  readonly severity: "error" | "warning";
  readonly reason: string;
  readonly field?: string | undefined;
  readonly message: string;
  /** It only repeats that other faults exist, so it is shown if none of them is. */
  readonly isSummary?: boolean;
  /** Such as "did you mean public?". */
  readonly hint?: string | undefined;
}

export function fault(reason: string, field: string | undefined, message: string, hint?: string): Fault {
  return { severity: "error", reason, field, message, hint };
}

export function isError({ severity }: Fault): boolean {
  return severity === "error";
}

/** An error in the object itself, and not in a child of it, which may be another team's. */
export function isOwnError(one: Fault): boolean {
  return isError(one) && one.reason !== "ChildHasErrors" && one.reason !== "DroppedRule";
}

const FIELD = /^((?:spec|metadata)\S*?)?: (.*)$/s;
const NEXT_FAULT = /; (?=(?:spec|metadata)\S*: )/;
const UNLISTED = / and (\d+) more$/;
/** A condition's message lists at least this many faults before it counts the rest. */
const LISTED_AT_LEAST = 3;
const WARNINGS = ". Warning: ";
const CAUSE = ", because of ";
const SUMMARIES = ["Blocked", "Invalid", "ListenersNotValid", "DroppedRule", "UnsupportedValue"];

/** Clients refuse such a certificate, although it is served. */
const EXPIRED = /^the certificate in .* expired on /;

function parseOne(text: string, reason: string, severity: Fault["severity"]): Fault {
  const [, field, message = text] = FIELD.exec(text) ?? [];
  const isSummary = !field && SUMMARIES.includes(reason);
  const losesTraffic = EXPIRED.test(message) || reason === "ChildHasErrors";
  return { severity: losesTraffic ? "error" : severity, reason, field, message, isSummary };
}

/** Takes `spec.a: text; spec.b: text; spec.c: text and 2 more`. */
function parseList(text: string, reason: string, severity: Fault["severity"]): Fault[] {
  const parts = text.split(NEXT_FAULT);
  const rest = parts.length >= LISTED_AT_LEAST ? UNLISTED.exec(text)?.[1] : undefined;
  if (!rest) return parts.map((part) => parseOne(part, reason, severity));
  const listed = text.replace(UNLISTED, "").split(NEXT_FAULT);
  return [
    ...listed.map((part) => parseOne(part, reason, severity)),
    {
      severity: "warning",
      reason: "NotAllListed",
      message: `has ${rest} more faults than a condition lists`,
    },
  ];
}

/** The `errors` and `warnings` of the Valid condition, or of an Ingress's status. */
export function faultsInLists({ errors, warnings }: Fields): Fault[] {
  const read = (entries: unknown, severity: Fault["severity"]): Fault[] =>
    itemsOf(entries)
      .map(fieldsOf)
      .map(({ reason, message }) => parseOne(textOf(message) ?? "", textOf(reason) ?? "Unknown", severity));
  return [...read(errors, "error"), ...read(warnings, "warning")];
}

/** The conditions that can tell of a fault. Those with the more exact reasons come first. */
const TYPES = [
  "Valid",
  "ResolvedRefs",
  "Accepted",
  "Programmed",
  "Ready",
  "PartiallyInvalid",
  "SupportedVersion",
];

/** Other controllers may add conditions of their own, which are left out. */
export function ownConditions(conditions: unknown): Fields[] {
  const all = itemsOf(conditions).map(fieldsOf);
  return TYPES.flatMap((type) => all.filter((condition) => condition.type === type));
}

export function faultsInCondition(condition: Fields): Fault[] {
  const { type, status } = condition;
  const reason = textOf(condition.reason) ?? String(type);
  const [message = "", warnings] = splitOnce(
    textOf(condition.message) ?? "",
    (type === "Accepted" || type === "Programmed") && WARNINGS,
  );
  const trailing = warnings ? parseList(warnings, "Warning", "warning") : [];
  if (type === "Valid") return faultsInLists(condition);
  if (type === "SupportedVersion") return status === "False" ? [parseOne(message, reason, "warning")] : [];
  if (message.startsWith("Fall Back")) return [...fallingBack(message, reason), ...trailing];
  if (type === "PartiallyInvalid") return droppedRules(message, reason);
  return [...(status === "True" ? [] : parseList(message, reason, "error")), ...trailing];
}

function fallingBack(message: string, reason: string): Fault[] {
  const [served = "", causes = ""] = splitOnce(message, CAUSE);
  return [
    ...parseList(causes, reason, "error"),
    { severity: "warning", reason: "FallBack", message: served },
  ];
}

function droppedRules(message: string, reason: string): Fault[] {
  const [rules = "", causes] = splitOnce(message, CAUSE);
  return [...(causes ? parseList(causes, reason, "error") : []), parseOne(rules, "DroppedRule", "error")];
}

function splitOnce(text: string, separator: string | false): string[] {
  const index = separator ? text.indexOf(separator) : -1;
  return separator && index >= 0 ? [text.slice(0, index), text.slice(index + separator.length)] : [text];
}

/** Several conditions repeat one fault, and may cut its text short. A warning that blocks Ready is an error. */
export function distinct(faults: readonly Fault[]): Fault[] {
  const hasCause = faults.some((one) => isError(one) && !one.isSummary);
  const byField = new Map<string | undefined, Fault[]>();
  for (const next of faults.filter(({ isSummary }) => !(isSummary && hasCause))) {
    const kept = byField.get(next.field) ?? [];
    byField.set(next.field, kept);
    const index = kept.findIndex((one) => isSame(one, next));
    const earlier = kept[index];
    if (!earlier) kept.push(next);
    else if (isError(next) && !isError(earlier))
      kept[index] = {
        ...earlier,
        severity: "error",
        ...(earlier.reason === "Warning" && { reason: next.reason }),
      };
  }
  return [...byField.values()].flat();
}

function isSame(a: Fault, b: Fault): boolean {
  if (a.reason === "NotAllListed") return b.reason === a.reason;
  const isCutFrom = (short: string, long: string): boolean =>
    short.endsWith("...") && long.startsWith(short.slice(0, -"...".length));
  return a.message === b.message || isCutFrom(a.message, b.message) || isCutFrom(b.message, a.message);
}
