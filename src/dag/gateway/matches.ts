import type { CallMatchSpec, RuleMatchSpec, ValueMatchSpec } from "../../api/index.ts";
import {
  everyRequest,
  type Match,
  type PathMatch,
  quote,
  SHARD_HEADER,
  sortTests,
  type ValueMatch,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { isToken, regexFault } from "../text.ts";

export interface RuleMatch {
  readonly match: Match;
  /** See `Precedence`. */
  readonly grpcMethod: number;
  /** An invalid part was left out, so the match is broader than written. */
  readonly isWidened: boolean;
}

const FAULT = "GatewayError/UnsupportedValue";
const METHODS = ["GET", "HEAD", "POST", "PUT", "DELETE", "CONNECT", "OPTIONS", "TRACE", "PATCH"];
const MAX_METHOD_LENGTH = 1024;

/** Lets a GRPCRoute and an HTTPRoute share a host without taking each other's requests. */
const IS_GRPC = valueMatch("content-type", "prefix", "application/grpc");

export function readMatch(spec: RuleMatchSpec, isGrpc: boolean, parent: Findings): RuleMatch {
  const findings = new Findings(parent.path);
  const grpcMethod = typeof spec.method === "object" ? spec.method : undefined;
  const path = grpcMethod
    ? readGrpcMethod(grpcMethod, findings.at("method"))
    : readPath(spec.path, findings.at("path"));
  const headers = [
    ...readValueMatches(spec.headers, (name) => name.toLowerCase(), findings.at("headers")),
    ...(typeof spec.method === "string" ? readMethod(spec.method, findings.at("method")) : []),
    ...(isGrpc ? [IS_GRPC] : []),
  ];
  const query = readValueMatches(spec.queryParams, (name) => name, findings.at("queryParams"));
  parent.problems.push(...findings.problems);
  const { service = "", method = "" } = (path && grpcMethod) ?? {};
  return {
    match: { path: path ?? everyRequest.path, headers: sortTests(headers), query: sortTests(query) },
    grpcMethod: isGrpc ? 1 + service.length * (MAX_METHOD_LENGTH + 1) + method.length : 0,
    isWidened: findings.hasError,
  };
}

function readPath(spec: RuleMatchSpec["path"], findings: Findings): PathMatch | undefined {
  if (!spec) return undefined;
  const { type, value } = spec;
  if (type === "RegularExpression") return asRegex(value, findings.at("value"));
  if (type !== "Exact" && type !== "PathPrefix") return unknownType(type, findings);
  if (!/^\/[^?#\s]*$/.test(value)) return findings.at("value").error(FAULT, `${quote(value)} is not a path`);
  if (type === "Exact") return { kind: "exact", value };
  const trimmed = value.replace(/\/+$/, "");
  return trimmed ? { kind: "segments", value: trimmed } : everyRequest.path;
}

function readMethod(method: string, findings: Findings): ValueMatch[] {
  if (!METHODS.includes(method)) findings.error(FAULT, `${quote(method)} is not supported`);
  if (method === "CONNECT")
    findings.warn("RouteError/IgnoredField", "matches nothing, because Envoy opens no tunnels");
  return [valueMatch(":method", "exact", method)];
}

function readGrpcMethod({ type, service, method }: CallMatchSpec, findings: Findings): PathMatch | undefined {
  if (type !== "Exact" && type !== "RegularExpression") return unknownType(type, findings);
  const parts = Object.entries({ service, method });
  if (type === "RegularExpression") {
    const isValid = parts
      .map(([field, pattern]) => !pattern || asRegex(pattern, findings.at(field)))
      .every(Boolean);
    return isValid ? asRegex(`/${asSegment(service)}/${asSegment(method)}`, findings) : undefined;
  }
  if (parts.some(([, name = ""]) => !/^[\w.]*$/.test(name)))
    return findings.error(FAULT, "names no gRPC service or method");
  if (!service) return method ? { kind: "regex", value: `/[^/]+/${method}` } : undefined;
  // Protobuf writes a full name with a leading dot, and a request's path has none.
  const prefix = `/${service.replace(/^\./, "")}/`;
  return method ? { kind: "exact", value: prefix + method } : { kind: "prefix", value: prefix };
}

/** Escapes, quoted text and classes, in which `^` and `$` are no anchors, or else an anchor. */
const ANCHORS = /(\\Q.*?(?:\\E|$)|\\[pP]\{.*?\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\])|[$^]/gs;

/** The regex must match the whole segment anyway, and inside a path its anchors never would. */
function asSegment(pattern: string | undefined): string {
  return `(?:${pattern ? pattern.replace(ANCHORS, "$1") : "[^/]+"})`;
}

function asRegex(value: string, findings: Findings): PathMatch | undefined {
  const fault = value === "" ? "the regex is empty" : regexFault(value);
  return fault ? findings.error(FAULT, fault) : { kind: "regex", value };
}

/** If two matches have the same name, the specification keeps the first. */
function readValueMatches(
  specs: readonly ValueMatchSpec[] | undefined,
  normalise: (name: string) => string,
  list: Findings,
): ValueMatch[] {
  const seen = new Set<string>();
  return (specs ?? []).flatMap((spec, index) => {
    const [name, findings] = [normalise(spec.name), list.at(index)];
    if (seen.has(name))
      return findings.warn("RouteError/IgnoredField", `only the first match on ${quote(name)} counts`) ?? [];
    seen.add(name);
    return readValueMatch({ ...spec, name }, findings) ?? [];
  });
}

function readValueMatch({ type, name, value }: ValueMatchSpec, findings: Findings): ValueMatch | undefined {
  if (!isToken(name) || name === SHARD_HEADER)
    return findings.at("name").error(FAULT, `${quote(name)} cannot be matched`);
  if (type === "Exact") return valueMatch(name, "exact", value);
  if (type !== "RegularExpression") return unknownType(type, findings);
  return asRegex(value, findings.at("value")) && valueMatch(name, "regex", value);
}

function unknownType(type: string, findings: Findings): undefined {
  return findings.at("type").error(FAULT, `${quote(type)} is not supported`);
}

function valueMatch(name: string, kind: ValueMatch["kind"], value: string): ValueMatch {
  return { name, kind, value, invert: false, ignoreCase: false, missingAsEmpty: false };
}
