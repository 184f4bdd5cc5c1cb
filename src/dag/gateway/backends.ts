import { objectKey, type ServiceReference } from "../../api/index.ts";
import type { Upstream } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { boundTimeout } from "../limits.ts";
import { upstreamTlsOf } from "../refs/backend-tls.ts";
import { describeKind, isPermitted } from "../refs/reference-grants.ts";
import { resolveServicePort } from "../refs/services.ts";
import { checkAppProtocol } from "./app-protocol.ts";
import type { GatewayContext } from "./context.ts";

/** What compiling a route's rules may read. */
export interface RouteContext extends GatewayContext {
  /** False if Envoy only passes the client's bytes through. */
  readonly mayOriginateTls: boolean;
  /** Collects the Services that a BackendTLSPolicy may apply to, by `namespace/name`. */
  readonly services: Set<string>;
}

/** `kind` says what is sent there, if that is not the requests of the route itself. */
export function resolveUpstream(
  target: ServiceReference,
  context: RouteContext,
  findings: Findings,
  kind: string = context.object.kind,
): Upstream | undefined {
  const { object, limits, mayOriginateTls } = context;
  const { namespace = object.namespace, name, port = 0 } = target;
  if (target.group !== "" || target.kind !== "Service") {
    return findings.error(
      "GatewayError/InvalidKind",
      `${describeKind(target)} cannot be a backend; name a Service`,
    );
  }
  if (!isPermitted(target, context, findings)) return undefined;
  const key = objectKey(namespace, name);
  if (mayOriginateTls) context.services.add(key);
  const transport = kind === "UDPRoute" ? "UDP" : "TCP";
  const found = resolveServicePort(
    context,
    { namespace, name, port, transport },
    findings,
    "GatewayError/BackendNotFound",
  );
  if (!found || !checkAppProtocol(found, kind, findings)) return undefined;
  const security = mayOriginateTls ? upstreamTlsOf(key, found, context, findings) : { tls: undefined };
  if (!security) return undefined;

  const asksForHttp2 = kind === "HTTPRoute" && (found.protocol === "h2" || found.protocol === "h2c");
  const http2 = kind === "GRPCRoute" || asksForHttp2;
  return {
    ...found.upstream,
    http2,
    ...security,
    idleTimeout: boundTimeout(undefined, "idleConnection", limits, findings),
  };
}
