/* Whether an Ingress gets from Bulkhead the answers that ingress-nginx gives it. */
import { type Fields, fieldsOf } from "../../../api/index.ts";
import { rowOf } from "../../../dag/index.ts";
import {
  type Code,
  describeProblem,
  type IngressReport,
  idOf,
  isError,
  type Problem,
} from "../../../model/index.ts";
import { nameOf } from "../../finding.ts";

/** `--output json` prints this as it is. */
export interface IngressVerdict {
  readonly object: string;
  /** `refused`: some of its requests would get an error, or reach it no more. */
  readonly verdict: "same" | "different" | "refused";
  readonly reasons: readonly string[];
}

/** For these ingress-nginx does what we do: 503, the default certificate, or the older Ingress. */
const HANDLED_ALIKE: readonly Code[] = [
  "ServiceError/ServiceUnresolvedReference",
  "TLSError/SecretNotValid",
  "TLSError/CertificateExpired",
  "RouteError/RouteConflict",
  "RouteError/RouteRepeated",
  "VirtualHostError/HostShared",
];

/** Warnings, since the fault is in another object. */
const HELD: readonly Code[] = ["RouteError/HostNotServing", "RouteError/RoutePolicyNotValid"];

/** `otherPrefix` is that of the installation's annotations, if we do not read it. */
export function verdictOn(
  { object, problems }: IngressReport,
  raw: Fields,
  otherPrefix: string | undefined,
): IngressVerdict {
  const differences = problems.filter(isDifference);
  const refusals = differences.filter((problem) => isError(problem) || HELD.includes(problem.code));
  const unread = Object.keys(fieldsOf(fieldsOf(raw.metadata).annotations))
    .filter((name) => otherPrefix && name.startsWith(`${otherPrefix}/`))
    .map((name) => `metadata.annotations.${name}: is not read`);
  const reasons = [...new Set([...refusals, ...differences].map(describeProblem)), ...unread];
  const verdict = refusals.length > 0 ? "refused" : reasons.length > 0 ? "different" : "same";
  return { object: nameOf(idOf(object)), verdict, reasons };
}

function isDifference({ code, at }: Problem): boolean {
  // ingress-nginx ignores an annotation that it does not have.
  if (code === "IngressError/IgnoredAnnotation" && at[1] === "annotations")
    return rowOf(String(at[2])) !== undefined;
  return !HANDLED_ALIKE.includes(code) || at[1] === "annotations";
}
