import type { FilterSpec, PathModifierSpec } from "../../api/index.ts";
import { type Mirror, NO_POLICY, type Policy, quote } from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { replacementFault } from "../hosts/paths.ts";
import { allowsMirror } from "../limits.ts";
import { checkHost } from "../policy/header-checks.ts";
import { warnOfOverriddenHeaders } from "../policy/overridden-headers.ts";
import type { AppliedPolicy } from "../policy/route-policy.ts";
import { type RouteContext, resolveUpstream } from "./backends.ts";
import { readCors } from "./cors.ts";
import { readExternalAuth } from "./external-auth.ts";
import { chainEdits, readRequestEdits, readResponseEdits } from "./headers.ts";
import { resolveExtensionRef } from "./route-policies.ts";

/** A new path, or a new prefix without a slash at its end. */
export interface PathChange {
  readonly path?: string;
  readonly prefix?: string;
}

export interface RedirectFilter extends PathChange {
  readonly status: number;
  readonly scheme: string | undefined;
  readonly host: string | undefined;
  readonly port: number | undefined;
}

/** The combined effect of a list of filters. */
export interface FilterEffects {
  readonly policy: Policy;
  /** Those that are attached to the route and the rule, then those that an `ExtensionRef` names. */
  readonly routePolicies: readonly AppliedPolicy[];
  /** A rewrite and a redirect depend on the match and the listener, so `actionOf` completes them. */
  readonly rewrite?: PathChange | undefined;
  readonly redirect?: RedirectFilter;
  /** A filter cannot be applied, so no request may pass. */
  readonly isBroken?: boolean;
}

export const noEffects: FilterEffects = { policy: NO_POLICY, routePolicies: [] };

const FAULT = "GatewayError/UnsupportedValue";
const REDIRECT_CODES = [301, 302, 303, 307, 308];

/** A backend's filters are applied after its rule's, whose effects are `before`. */
export function applyFilters(
  before: FilterEffects,
  filters: readonly FilterSpec[] | undefined,
  context: RouteContext,
  owner: Findings,
): FilterEffects {
  let effects = before;
  for (const [index, filter] of (filters ?? []).entries()) {
    const findings = new Findings([...owner.path, "filters", index]);
    const added = effectOf(filter, effects, context, findings);
    effects = { ...effects, ...added, policy: { ...effects.policy, ...added?.policy } };
    // A mirror that does not resolve is left out, and the rule still serves.
    if (findings.hasError && !filter.requestMirror) effects = { ...effects, isBroken: true };
    owner.problems.push(...findings.problems);
  }
  return effects;
}

function effectOf(
  filter: FilterSpec,
  {
    policy: { headers = {}, mirrors = [], externalAuth: servers = [] },
    rewrite,
    routePolicies,
  }: FilterEffects,
  context: RouteContext,
  findings: Findings,
): Partial<FilterEffects> | undefined {
  const {
    requestHeaderModifier,
    responseHeaderModifier,
    requestMirror,
    requestRedirect,
    urlRewrite,
    cors,
    externalAuth,
    extensionRef,
  } = filter;
  if (requestHeaderModifier) {
    const { edits, host = headers.host } = readRequestEdits(
      requestHeaderModifier,
      context.limits,
      findings.at("requestHeaderModifier"),
    );
    return { policy: { headers: { ...headers, request: chainEdits(headers.request, edits), host } } };
  }
  if (responseHeaderModifier) {
    warnOfOverriddenHeaders(responseHeaderModifier, context.settings, findings.at("responseHeaderModifier"));
    const edits = readResponseEdits(responseHeaderModifier, findings.at("responseHeaderModifier"));
    return { policy: { headers: { ...headers, response: chainEdits(headers.response, edits) } } };
  }
  if (urlRewrite) {
    const { hostname: host = headers.host, path } = urlRewrite;
    if (urlRewrite.hostname !== undefined)
      checkHost(urlRewrite.hostname, FAULT, findings.at("urlRewrite", "hostname"));
    return {
      policy: host === undefined ? NO_POLICY : { headers: { ...headers, host } },
      rewrite: path ? readPathChange(path, findings.at("urlRewrite", "path")) : rewrite,
    };
  }
  if (requestMirror && !allowsMirror(mirrors.length, context.limits, findings.at("requestMirror")))
    return undefined;
  if (requestMirror)
    return {
      policy: { mirrors: [...mirrors, ...readMirror(requestMirror, context, findings.at("requestMirror"))] },
    };
  if (requestRedirect)
    return { redirect: readRedirectFilter(requestRedirect, findings.at("requestRedirect")) };
  if (cors) return { policy: { cors: readCors(cors, findings.at("cors")) } };
  if (externalAuth) {
    const server = readExternalAuth(externalAuth, context, findings.at("externalAuth"));
    return server && { policy: { externalAuth: [...servers, server] } };
  }
  if (extensionRef)
    return {
      routePolicies: [
        ...routePolicies,
        ...resolveExtensionRef(extensionRef, context, findings.at("extensionRef")),
      ],
    };
  return findings.at("type").error(FAULT, `${quote(filter.type)} is not supported`);
}

function readMirror(
  { backendRef, percent = 100, fraction }: NonNullable<FilterSpec["requestMirror"]>,
  context: RouteContext,
  findings: Findings,
): Mirror[] {
  const upstream = resolveUpstream(backendRef, context, findings.at("backendRef"));
  const share = Math.min(fraction ? fraction.numerator / fraction.denominator : percent / 100, 1);
  return upstream && share > 0 ? [{ upstream, share, keepsHost: true }] : [];
}

function readRedirectFilter(
  { scheme, hostname: host, port, path, statusCode: status }: NonNullable<FilterSpec["requestRedirect"]>,
  findings: Findings,
): RedirectFilter {
  if (!REDIRECT_CODES.includes(status))
    findings.at("statusCode").error(FAULT, `must be one of ${REDIRECT_CODES.join(", ")}`);
  if (scheme !== undefined && scheme !== "http" && scheme !== "https")
    findings.at("scheme").error(FAULT, "must be http or https");
  if (host !== undefined) checkHost(host, FAULT, findings.at("hostname"));
  return { status, scheme, host, port, ...(path && readPathChange(path, findings.at("path"))) };
}

function readPathChange(
  { type, replaceFullPath = "", replacePrefixMatch = "" }: PathModifierSpec,
  findings: Findings,
): PathChange | undefined {
  const isWhole = type === "ReplaceFullPath";
  if (!isWhole && type !== "ReplacePrefixMatch")
    return findings.at("type").error(FAULT, `${quote(type)} is not supported`);
  const [field, text] = isWhole
    ? ["replaceFullPath", replaceFullPath]
    : ["replacePrefixMatch", replacePrefixMatch];
  if (!/^(\/[!-~]*)?$/.test(text) || /[?#]/.test(text)) {
    return findings
      .at(field)
      .error(FAULT, `${quote(text)} is not a path; start with / and leave out spaces, ? and #`);
  }
  const fault = replacementFault(text, isWhole);
  if (fault) return findings.at(field).error(FAULT, fault);
  return isWhole ? { path: text || "/" } : { prefix: text.replace(/\/+$/, "") };
}

const HARMLESS_FILTERS = [
  "RequestHeaderModifier",
  "ResponseHeaderModifier",
  "RequestMirror",
  "RequestRedirect",
  "URLRewrite",
  "CORS",
];

/** That is ExternalAuth, and any filter that we do not know. */
export function mayControlAccess({ type }: FilterSpec): boolean {
  return !HARMLESS_FILTERS.includes(type);
}
