import type { Annotations } from "../../api/index.ts";
import { splitList } from "../../config/index.ts";
import { NO_POLICY, quote, warning } from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { attempt, Invalid } from "../policy/layer.ts";
import { type AnnotationContext, CONTOUR, IGNORED, type IngressOptions, type Parser } from "./parser.ts";
import { parseSourceRanges, SOURCE_RANGES } from "./source-ranges.ts";
import { parseRetry, parseTimeouts } from "./timeouts.ts";
import { TLS_ANNOTATIONS } from "./tls.ts";
import { parseUnsupported, unsupportedIn } from "./unsupported.ts";

export interface AnnotationRow {
  /** Annotations that only have a meaning together share a row. */
  readonly names: readonly string[];
  /** If so, an error makes all of the Ingress's routes answer 503. Otherwise the row is left out, with a warning. */
  readonly controlsAccess: boolean;
  /** Absent if the annotation is not about routes, and is read elsewhere. */
  readonly parse?: Parser;
}

export const ALLOW_HTTP = "kubernetes.io/ingress.allow-http";

const contour = (...names: string[]): string[] => names.map((name) => CONTOUR + name);

function flag(
  name: string,
  value: string,
  options: Partial<IngressOptions>,
): Omit<AnnotationRow, "controlsAccess"> {
  return { names: [name], parse: (annotations) => (annotations[name] === value ? options : {}) };
}

/** Every annotation that we know. Problems are reported in this order, and a later row overrides an earlier one. */
const TABLE: readonly AnnotationRow[] = [
  { names: contour("response-timeout", "request-timeout"), controlsAccess: false, parse: parseTimeouts },
  { names: contour("retry-on", "num-retries", "per-try-timeout"), controlsAccess: false, parse: parseRetry },
  {
    names: contour("websocket-routes"),
    controlsAccess: false,
    parse: (annotations) => ({ websocketPaths: splitList(annotations[`${CONTOUR}websocket-routes`] ?? "") }),
  },
  { ...flag(ALLOW_HTTP, "false", { plainHttp: "refuse" }), controlsAccess: true },
  {
    ...flag("ingress.kubernetes.io/force-ssl-redirect", "true", { plainHttp: "redirect" }),
    controlsAccess: true,
  },
  { names: SOURCE_RANGES, controlsAccess: true, parse: parseSourceRanges },
  // It has no names, because a value that is switched off or harmless is ignored like any unknown annotation.
  { names: [], controlsAccess: true, parse: parseUnsupported },
  { names: Object.values(TLS_ANNOTATIONS), controlsAccess: false },
  { names: contour("ingress.class"), controlsAccess: false },
];

export const KNOWN_ANNOTATIONS = new Set(TABLE.flatMap(({ names }) => names));

export interface ParsedAnnotations extends IngressOptions {
  /** The first access control that cannot be enforced. */
  readonly invalid?: Invalid;
}

export function readAnnotations(
  annotations: Annotations,
  context: AnnotationContext,
  findings: Findings,
  table = TABLE,
): ParsedAnnotations {
  warnOfUnknown(annotations, findings);
  let options: ParsedAnnotations = { policy: NO_POLICY, websocketPaths: [], plainHttp: "serve" };
  for (const { controlsAccess, parse } of table) {
    const row = new Findings(findings.path);
    const parsed = attempt(row, "this Ingress", (own) => parse?.(annotations, context, own));
    findings.problems.push(
      ...(controlsAccess
        ? row.problems
        : row.problems.map(({ code, at, message }) => warning(code, at, message))),
    );
    if (!(parsed instanceof Invalid))
      options = { ...options, ...parsed, policy: { ...options.policy, ...parsed?.policy } };
    else if (controlsAccess) options = { invalid: parsed, ...options };
  }
  return options;
}

export function warnOfUnknownWebsocketPaths(
  { websocketPaths }: IngressOptions,
  paths: readonly string[],
  findings: Findings,
): void {
  const known = new Set(paths);
  const unknown = websocketPaths.find((path) => !known.has(path));
  if (unknown !== undefined)
    findings
      .at(`${CONTOUR}websocket-routes`)
      .warn(IGNORED, `${quote(unknown)} is not a path of this Ingress; write it as the rule does`);
}

/** The value is never quoted: a snippet may hold a credential. */
function warnOfUnknown(annotations: Annotations, findings: Findings): void {
  const refused = unsupportedIn(annotations).map(({ name }) => name);
  for (const name of Object.keys(annotations)) {
    if (KNOWN_ANNOTATIONS.has(name) || refused.includes(name)) continue;
    if (/^(nginx\.)?ingress\.kubernetes\.io\//.test(name))
      findings.at(name).warn(IGNORED, "is for ingress-nginx, and does nothing here");
    else if (name.startsWith(CONTOUR)) findings.at(name).warn(IGNORED, "does nothing on an Ingress");
  }
}
