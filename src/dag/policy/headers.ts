import type { HeadersPolicy } from "../../api/index.ts";
import type { Limits } from "../../config/index.ts";
import type { Code, HeaderEdits, HeaderPolicy } from "../../model/index.ts";
import { withDashes } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";
import {
  asRequestEdits,
  asResponseEdits,
  checkHost,
  checkName,
  checkValue,
  isHost,
} from "./header-checks.ts";
import { applyHeaders, combineHeaders } from "./header-merge.ts";
import { hasPlaceholder, hostSourceHeader, type KnownValues, parseHeaderValue } from "./header-values.ts";
import { warnOfOverriddenHeaders } from "./overridden-headers.ts";

export const headers: PolicyDescriptor<HeaderPolicy> = {
  name: "header edits",
  fields: ["requestHeadersPolicy", "responseHeadersPolicy"],
  ...FORWARDING,
  read: (spec, context, findings) => readRouteHeaders(spec, context, findings),
  readRoutePolicy: (spec, context, findings) =>
    confineTrusted(readRouteHeaders(spec, context, findings), context),
  combine: combineHeaders,
  applyTo: applyHeaders,
  describe: ({ response, ...request }) =>
    `${[Object.values(request).some(Boolean) && "request", response && "response"].filter(Boolean).join(" and ")} headers are edited`,
};

interface Written {
  readonly requestHeadersPolicy?: HeadersPolicy | undefined;
  readonly responseHeadersPolicy?: HeadersPolicy | undefined;
}

type Owner = "route" | "service";

const faults: Record<Owner, Readonly<Record<"request" | "response" | "ignored", Code>>> = {
  route: {
    request: "RouteError/RequestHeadersPolicyInvalid",
    response: "RouteError/ResponseHeaderPolicyInvalid",
    ignored: "RouteError/IgnoredField",
  },
  service: {
    request: "ServiceError/RequestHeadersPolicyInvalid",
    response: "ServiceError/ResponseHeadersPolicyInvalid",
    ignored: "ServiceError/IgnoredField",
  },
};

// Envoy's own limit.
const MOST_EDITS = 1000;

function readRouteHeaders(
  spec: Written,
  { namespace, limits, settings }: Context,
  findings: Findings,
): HeaderPolicy | undefined {
  const policy = readHeaderPolicy(
    spec,
    "route",
    new Map([["CONTOUR_NAMESPACE", namespace]]),
    limits,
    findings,
  );
  warnOfOverriddenHeaders(spec.responseHeadersPolicy, settings, findings.at("responseHeadersPolicy"));
  return policy;
}

/** A policy may reach the backends of other namespaces, and must not speak for Envoy or the administrator to them. */
function confineTrusted(
  policy: HeaderPolicy | undefined,
  { namespace, settings }: Context,
): HeaderPolicy | undefined {
  if (!policy?.request) return policy;
  const trusted = trustedHeaders(settings.routing.headers.request);
  const set = policy.request.set.map((header) =>
    trusted.includes(withDashes(header.name)) ? { ...header, onlyTo: namespace } : header,
  );
  return { ...policy, request: { ...policy.request, set } };
}

/** The request headers that a backend may believe, given the administrator's header policy. */
export function trustedHeaders({ set = [], remove = [] }: HeadersPolicy = {}): string[] {
  const names = ["x-forwarded-client-cert", ...set.map(({ name }) => name), ...remove];
  return names.map((name) => withDashes(name.toLowerCase()));
}

/** Tells the merge which headers the services edit, since those edits are narrower than any policy's. */
export function withEditsOfBackends(
  own: HeaderPolicy | undefined,
  services: readonly Written[],
): HeaderPolicy | undefined {
  const namesIn = (field: keyof Written): string[] =>
    services
      .flatMap(({ [field]: { set = [], remove = [] } = {} }) => [...set.map(({ name }) => name), ...remove])
      .map((name) => name.toLowerCase());
  const [request, response] = [namesIn("requestHeadersPolicy"), namesIn("responseHeadersPolicy")];
  return request.length + response.length > 0 ? { ...own, editedByBackends: { request, response } } : own;
}

export function readHeaderPolicy(
  { requestHeadersPolicy: request, responseHeadersPolicy: response }: Written,
  owner: Owner,
  known: KnownValues,
  limits: Limits,
  findings: Findings,
): HeaderPolicy | undefined {
  if (!request && !response) return undefined;
  const onRequest = findings.at("requestHeadersPolicy");
  const onResponse = findings.at("responseHeadersPolicy");
  for (const [index, { name }] of (response?.set ?? []).entries()) {
    if (isHost(name))
      onResponse.at("set", index, "name").error(faults[owner].response, "a response has no Host");
  }
  return {
    request:
      request &&
      asRequestEdits(readEdits(request, known, faults[owner].request, onRequest), limits, onRequest),
    response:
      response && asResponseEdits(readEdits(response, known, faults[owner].response, onResponse), onResponse),
    ...(request && readHostRewrite(request, owner, onRequest)),
  };
}

function readEdits(policy: HeadersPolicy, known: KnownValues, code: Code, findings: Findings): HeaderEdits {
  const { set = [], remove = [] } = policy;
  if (set.length > MOST_EDITS) findings.at("set").error(code, `has more than ${MOST_EDITS} entries`);

  const setNames = new Set<string>();
  const edits = set.flatMap(({ name, value }, index) => {
    if (isHost(name)) return [];
    checkName(name, setNames, code, findings.at("set", index, "name"));
    checkValue(value, code, findings.at("set", index, "value"));
    return [{ name: name.toLowerCase(), value: parseHeaderValue(value, known) }];
  });

  const removedNames = new Set<string>();
  for (const [index, name] of remove.entries()) {
    if (isHost(name)) findings.at("remove", index).error(code, "Host cannot be removed; set it instead");
    else checkName(name, removedNames, code, findings.at("remove", index));
  }
  return { set: edits, remove: [...removedNames] };
}

/** Of several entries the last counts, and a name comes before a header, as in Contour. */
function readHostRewrite({ set = [] }: HeadersPolicy, owner: Owner, findings: Findings): HeaderPolicy {
  const entries = set.flatMap(({ name, value }, index) =>
    isHost(name) && value
      ? [{ value, from: hostSourceHeader(value), field: findings.at("set", index, "value") }]
      : [],
  );
  const chosen = entries.findLast(({ from }) => !from) ?? entries.at(-1);
  if (!chosen) return {};
  const { ignored, request: fault } = faults[owner];
  for (const entry of entries) if (entry !== chosen) entry.field.warn(ignored, "Host is set twice; keep one");

  const { value, from, field } = chosen;
  if (from && owner === "service")
    return field.warn(ignored, "only a route can take Host from a header; move this there") ?? {};
  if (from) {
    if (value.toLowerCase() !== `%req(${from})%`)
      field.warn(ignored, `the Host is all of the header ${from}, so the rest of this value is left out`);
    return { hostFromHeader: from };
  }
  if (hasPlaceholder(value))
    field.warn(
      ignored,
      "is sent as written; the only variable in a Host is %REQ(name)%, with letters, digits and dashes",
    );
  checkHost(value, fault, field);
  return { host: value };
}
