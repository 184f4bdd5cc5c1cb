/* HTTPProxy's `authorization`, in a RoutePolicy. There it is carried in the route, so it adds up and works on plain HTTP too. */
import type { Authorization } from "../../api/index.ts";
import { type AuthServer, exactNames } from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import { DEFAULT_TIMEOUTS } from "../limits.ts";
import { serverOfService } from "../refs/servers.ts";
import { authServers, callsTo, checkTimeout, readReservedNames } from "./auth-servers.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { readAuthPolicy, readExtAuthServer } from "./ext-auth.ts";
import { grpcCheck } from "./forward-auth.ts";

export const authorization: PolicyDescriptor<readonly AuthServer[]> = {
  ...authServers("authorization", ["authorization"]),
  readRoutePolicy({ authorization: spec }, context, findings) {
    const server = spec && readAuthorization(spec, context, findings.at("authorization"));
    return server && [server];
  },
};

function readAuthorization(
  spec: Authorization,
  context: Context,
  findings: Findings,
): AuthServer | undefined {
  const policy = readAuthPolicy(spec.authPolicy, context, findings.at("authPolicy"));
  if (policy?.disabled)
    return findings
      .at("authPolicy", "disabled")
      .warn(
        "SpecError/IgnoredField",
        "switches off only this policy's server; to leave out another's, use optOut",
      );
  const server = readExtAuthServer(spec, context, findings);
  if (!server) return undefined;

  const { http, failOpen, body, timeout } = server;
  if (http && policy?.context)
    findings
      .at("authPolicy", "context")
      .warn("AuthError/AuthContextForHTTP", "is not sent to a server of type http");
  // Its cluster is named like a Service's, so it must differ from that of another ExtensionService with the same Service.
  const { extension, ...ofService } = server.upstream;
  const upstream = { ...ofService, revision: extension?.cluster };
  const toBackend = http?.allowedUpstreamHeaders ?? [];
  const reservedHeaders = readReservedNames(
    toBackend.flatMap(({ kind, value }) => (kind === "exact" ? value : [])),
    findings.at("httpSettings", "allowedUpstreamHeaders"),
  );
  return {
    call: http
      ? { kind: "copied", pathPrefix: http.pathPrefix }
      : grpcCheck(upstream.tls?.sni ?? serverOfService(upstream).authority, policy?.context),
    ...callsTo(upstream, context.limits),
    // It is within the limits already, and the warnings are given.
    timeout: checkTimeout(timeout, context.limits, new Findings([]), DEFAULT_TIMEOUTS.authorization),
    statusOnError: 403,
    failOpen,
    body,
    headersToServer: http && [...exactNames(["authorization"]), ...http.allowedHeaders],
    headersToBackend: toBackend,
    reservedHeaders,
  };
}
