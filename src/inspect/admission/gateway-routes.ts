/* The spec of each kind of route. */
import { isIP } from "node:net";
import { parseDuration } from "../../api/index.ts";
import { type Fields, fieldsOf, itemsOf } from "../../api/lenient.ts";
import { literalPathError } from "./built-in.ts";
import {
  EVERY_FILTER,
  filters,
  filtersAgree,
  filtersOf,
  headerName,
  headerValue,
  METHODS,
  PATH_CHARACTERS,
} from "./gateway-filters.ts";
import { backendReference, gatewayFields } from "./gateway-references.ts";
import { dnsName, hostName, port } from "./names.ts";
import { enumOf, integer, list, object, type Rule, type Schema, text, union, withDefault } from "./schema.ts";

const MOST_MATCHES = 128;

const duration: Schema = {
  type: "string",
  pattern: "^([0-9]{1,5}(h|m|s|ms)){1,4}$",
  expected: "a duration, such as 1m30s",
};
const weight = withDefault(integer(0, 1_000_000), 1);
const byName = { uniqueBy: ["name"] };

/** Several references to one target must each name another part of it. `parts` are the fields that do. */
export function namesDistinctParts(field: string, ...parts: string[]): Rule {
  return (spec) => {
    const references = itemsOf(spec[field]).map(fieldsOf);
    const targetOf = ({ group, kind, namespace = "", name }: Fields): string =>
      [group, kind, namespace, name].join("/");
    const clash = (a: Fields, b: Fields): boolean =>
      targetOf(a) === targetOf(b) &&
      (parts.some((part) => !a[part] !== !b[part]) || parts.every((part) => a[part] === b[part]));
    const hasClash = references.some((one, index) =>
      references.slice(0, index).some((other) => clash(one, other)),
    );
    return hasClash && `names one object twice in ${field}; give each entry its own ${parts.join(" or ")}`;
  };
}

function route(fields: Record<string, Schema>, ...rules: Rule[]): Schema {
  const parentRefs = list(object({ ...gatewayFields, sectionName: dnsName, port }), 32);
  return object(
    { parentRefs, useDefaultGateways: enumOf("All None"), ...fields },
    namesDistinctParts("parentRefs", "sectionName", "port"),
    ...rules,
  );
}

const hasFewMatches: Rule = ({ rules }) =>
  itemsOf(rules).flatMap((rule) => itemsOf(fieldsOf(rule).matches)).length > MOST_MATCHES &&
  `has more than ${MOST_MATCHES} matches in all`;

const exactOrRegex = withDefault(enumOf("Exact RegularExpression"), "Exact");

function tests(value: Schema): Schema {
  return list(object({ "name!": headerName, type: exactOrRegex, "value!": value }), 16, byName);
}

const sessionPersistence = object(
  {
    type: withDefault(enumOf("Cookie Header"), "Cookie"),
    absoluteTimeout: duration,
    cookie: object({
      name: headerName,
      path: withDefault(text(undefined, 1024), "/"),
      lifetimeType: withDefault(enumOf("Permanent Session"), "Session"),
    }),
    header: object({ "name!": headerName }),
  },
  union("type", { Cookie: "cookie", Header: "header" }),
  ({ cookie, absoluteTimeout }) =>
    fieldsOf(cookie).lifetimeType === "Permanent" &&
    !absoluteTimeout &&
    "has a Permanent cookie, which needs absoluteTimeout",
);

function ruleFields(allowed: Schema): Record<string, Schema> {
  const backend = backendReference({ weight, filters: allowed });
  return {
    name: dnsName,
    filters: allowed,
    backendRefs: list({ ...backend, rules: [...(backend.rules ?? []), filtersAgree] }, 16),
    sessionPersistence,
  };
}

const EVERY_PATH = { type: "PathPrefix", value: "/" };
const path = object(
  {
    type: withDefault(enumOf("Exact PathPrefix RegularExpression"), "PathPrefix"),
    value: withDefault(text(undefined, 1024), "/"),
  },
  ({ type, value }) => {
    if (type === "RegularExpression") return undefined;
    return (
      literalPathError(String(value)) ??
      (!new RegExp(PATH_CHARACTERS).test(String(value)) && "has a character that a path must percent-encode")
    );
  },
);

const timeouts = object(
  { request: duration, backendRequest: duration },
  ({ request = "0", backendRequest = "0" }) => {
    const [whole = 0, part = 0] = [request, backendRequest].map((written) => parseDuration(String(written)));
    return whole > 0 && part > whole && "has a backendRequest that is longer than request";
  },
);

const redirectsAlone: Rule = (rule) =>
  itemsOf(rule.backendRefs).length > 0 &&
  filtersOf(rule).some(({ requestRedirect }) => requestRedirect) &&
  "redirects, so it cannot have backendRefs";

const hasPrefixToReplace: Rule = (rule) => {
  const replaces = (owner: unknown): boolean =>
    filtersOf(owner).some(
      ({ requestRedirect, urlRewrite }) =>
        fieldsOf(fieldsOf(requestRedirect ?? urlRewrite).path).type === "ReplacePrefixMatch",
    );
  const types = itemsOf(rule.matches).map((match) => fieldsOf(fieldsOf(match).path).type);
  const mustHaveOne = replaces(rule) || itemsOf(rule.backendRefs).filter(replaces).length === 1;
  return (
    mustHaveOne &&
    types.join() !== "PathPrefix" &&
    "replaces the prefix, so it needs exactly one match, of type PathPrefix"
  );
};

const httpMatch = object({
  path: withDefault(path, EVERY_PATH),
  method: enumOf(METHODS),
  headers: tests(headerValue),
  queryParams: tests(text(1, 1024)),
});
const httpRule = object(
  {
    ...ruleFields(filters(EVERY_FILTER)),
    matches: withDefault(list(httpMatch, 64), [{ path: EVERY_PATH }]),
    timeouts,
    retry: object({
      attempts: withDefault(integer(0), 1),
      backoff: duration,
      codes: list(integer(400, 599), undefined, { uniqueBy: [] }),
    }),
  },
  filtersAgree,
  redirectsAlone,
  hasPrefixToReplace,
);

const call = object(
  { type: exactOrRegex, service: text(undefined, 1024), method: text(undefined, 1024) },
  ({ type, service, method }) => {
    if (service === undefined && method === undefined) return "needs service or method";
    const isPlain =
      /^\.?[a-z_]\w*(\.[a-z_]\w*)*$/i.test(String(service ?? "s")) &&
      /^[a-z_]\w*$/i.test(String(method ?? "m"));
    return type === "Exact" && !isPlain && "names no gRPC service or method";
  },
);
const grpcRule = object(
  {
    ...ruleFields(
      filters(["RequestHeaderModifier", "ResponseHeaderModifier", "RequestMirror", "ExtensionRef"]),
    ),
    matches: list(object({ method: call, headers: tests(text(1, 4096)) }), 64),
  },
  filtersAgree,
);

function streamRules(most: number): Schema {
  return list(
    object({ name: dnsName, "backendRefs!": list(backendReference({ weight }), 16, { minItems: 1 }) }),
    most,
    { minItems: 1 },
  );
}

const hasNoAddress: Rule = ({ hostnames }) =>
  itemsOf(hostnames).some((name) => isIP(String(name))) && "has an IP address among its hostnames";
const streamRoute = route({ "rules!": streamRules(1) });

export const routeSpecs: Readonly<Record<string, Schema>> = {
  HTTPRoute: route(
    {
      hostnames: list(hostName, 16),
      rules: withDefault(list(httpRule, 16, { minItems: 1, ...byName }), [
        { matches: [{ path: EVERY_PATH }] },
      ]),
    },
    hasFewMatches,
  ),
  GRPCRoute: route({ hostnames: list(hostName, 16), rules: list(grpcRule, 16, byName) }, hasFewMatches),
  TLSRoute: route(
    { "hostnames!": list(hostName, 1024, { minItems: 1 }), "rules!": streamRules(1) },
    hasNoAddress,
  ),
  TCPRoute: streamRoute,
  UDPRoute: streamRoute,
};

/** Version v1alpha2 asks for less. */
export const alphaRouteSpecs: Readonly<Record<string, Schema>> = {
  TLSRoute: route({ hostnames: list(hostName, 1024), "rules!": streamRules(16) }),
  TCPRoute: route({ "rules!": streamRules(16) }),
  UDPRoute: route({ "rules!": streamRules(16) }),
};
