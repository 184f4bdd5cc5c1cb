import type { HeadersPolicy } from "../../api/index.ts";
import type { Limits } from "../../config/index.ts";
import type { Code, HeaderEdits, HeaderPolicy } from "../../model/index.ts";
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
import { hostSourceHeader, type KnownValues, parseHeaderValue } from "./header-values.ts";

export const headers: PolicyDescriptor<HeaderPolicy> = {
  name: "header edits",
  fields: ["requestHeadersPolicy", "responseHeadersPolicy"],
  ...FORWARDING,
  describe: ({ response, ...request }) =>
    `${[Object.values(request).some(Boolean) && "request", response && "response"].filter(Boolean).join(" and ")} headers are edited`,
};

interface Written {
  readonly requestHeadersPolicy?: HeadersPolicy | undefined;
  readonly responseHeadersPolicy?: HeadersPolicy | undefined;
}

type Owner = "route" | "service";

const faults: Record<Owner, { readonly request: Code; readonly response: Code }> = {
  route: {
    request: "RouteError/RequestHeadersPolicyInvalid",
    response: "RouteError/ResponseHeaderPolicyInvalid",
  },
  service: {
    request: "ServiceError/RequestHeadersPolicyInvalid",
    response: "ServiceError/ResponseHeadersPolicyInvalid",
  },
};

// Envoy's own limit.
const MOST_EDITS = 1000;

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

function readHostRewrite(policy: HeadersPolicy, owner: Owner, findings: Findings): HeaderPolicy {
  const index = policy.set?.findLastIndex(({ name }) => isHost(name)) ?? -1;
  const host = policy.set?.[index]?.value;
  if (!host) return {};
  const field = findings.at("set", index, "value");

  const hostFromHeader = hostSourceHeader(host);
  if (hostFromHeader && owner === "route") return { hostFromHeader };
  if (hostFromHeader) {
    field.warn("ServiceError/IgnoredField", "only a route can take Host from a header; move this there");
    return {};
  }
  checkHost(host, faults[owner].request, field);
  return { host };
}
