/* Gateway API's ExternalAuth filter. */
import type { FilterSpec, RuleSpec } from "../../api/index.ts";
import { type AuthServer, exactNames, idOf, quote, type Requirement } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import {
  callsTo,
  checkTimeout,
  readHeaderName,
  readNames,
  readReservedNames,
} from "../policy/auth-servers.ts";
import { boundBody } from "../policy/ext-auth.ts";
import { externalAuth, grpcCheck } from "../policy/forward-auth.ts";
import { clientRequirement } from "../policy/layer.ts";
import { serverOfService } from "../refs/servers.ts";
import { type RouteContext, resolveUpstream } from "./backends.ts";

type ExternalAuthSpec = NonNullable<FilterSpec["externalAuth"]>;
type ByProtocol = Pick<AuthServer, "call" | "headersToServer" | "headersToBackend" | "reservedHeaders">;

const FAULT = "GatewayError/UnsupportedValue";

export function readExternalAuth(
  spec: ExternalAuthSpec,
  context: RouteContext,
  findings: Findings,
): AuthServer | undefined {
  const { protocol, backendRef, forwardBody: { maxSize = 0 } = {} } = spec;
  if (protocol !== "HTTP" && protocol !== "GRPC")
    return findings.at("protocol").error(FAULT, `${quote(protocol)} is not supported`);
  const isGrpc = protocol === "GRPC";
  const kind = isGrpc ? "GRPCRoute" : "HTTPRoute";
  const upstream = resolveUpstream(backendRef, context, findings.at("backendRef"), kind);
  const byProtocol = isGrpc
    ? overGrpc(spec, upstream ? serverOfService(upstream).authority : "", findings.at("grpc"))
    : overHttp(spec, findings.at("http"));
  const body = maxSize > 0 ? { maxRequestBytes: maxSize } : undefined;
  return (
    upstream && {
      statusOnError: 503,
      failOpen: false,
      timeout: checkTimeout(undefined, context.limits, findings),
      body: boundBody(body, context, findings.at("forwardBody", "maxSize")),
      ...callsTo(upstream, context.limits),
      ...byProtocol,
    }
  );
}

export function requirementsOfHeldRule(
  { filters = [], backendRefs }: RuleSpec,
  { object }: RouteContext,
): Requirement[] {
  const all = [...filters, ...backendRefs.flatMap((backend) => backend.filters ?? [])];
  return all.some((filter) => filter.externalAuth)
    ? [clientRequirement(externalAuth.name, { invalid: idOf(object) })]
    : [];
}

function overGrpc({ grpc }: ExternalAuthSpec, authority: string, findings: Findings): ByProtocol {
  const shown = readNames(grpc?.allowedHeaders ?? [], readHeaderName, findings.at("allowedHeaders"));
  return {
    call: grpcCheck(authority),
    headersToServer: shown.length > 0 ? exactNames(shown) : undefined,
    reservedHeaders: [],
  };
}

function overHttp({ http }: ExternalAuthSpec, findings: Findings): ByProtocol {
  const { path = "", allowedHeaders = [], allowedResponseHeaders = [] } = http ?? {};
  if (!/^[!-~]*$/.test(path) || /[?#]/.test(path))
    findings.at("path").error(FAULT, `${quote(path)} is not a path; leave out spaces, ? and #`);
  const shown = readNames(allowedHeaders, readHeaderName, findings.at("allowedHeaders"));
  const reservedHeaders = readReservedNames(allowedResponseHeaders, findings.at("allowedResponseHeaders"));
  return {
    // The request's path brings its own slash.
    call: { kind: "copied", pathPrefix: path.replace(/^\/?/, "/").replace(/\/$/, "") },
    headersToServer: exactNames(["authorization", ...shown]),
    headersToBackend: reservedHeaders.length > 0 ? exactNames(reservedHeaders) : undefined,
    reservedHeaders,
  };
}
