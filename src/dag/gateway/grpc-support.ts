/* gRPC needs HTTP/2 from the client, which the administrator can switch off. gRPC-Web still reaches a GRPCRoute then. */
import type { RouteKind } from "../../api/index.ts";
import { error, type Problem } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import type { GatewayContext } from "./context.ts";

const CAUSE = "gRPC needs HTTP/2, which the administrator's default-http-versions leaves out";

function lacksHttp2({ settings }: GatewayContext): boolean {
  return !settings.envoy.httpVersions.includes("h2");
}

export function errorsOfGrpcRoute(context: GatewayContext): Problem[] {
  if (context.object.kind !== "GRPCRoute" || !lacksHttp2(context)) return [];
  return [error("RouteError/UnsupportedProtocol", ["spec"], `gets only gRPC-Web calls; ${CAUSE}`)];
}

/** A listener that takes HTTPRoutes too stays accepted, for their sake. */
export function checkGrpcListener(
  kinds: readonly RouteKind[],
  context: GatewayContext,
  notAccepted: Findings,
): void {
  if (kinds.join() === "GRPCRoute" && lacksHttp2(context))
    notAccepted.at("allowedRoutes", "kinds").error("GatewayError/UnsupportedProtocol", CAUSE);
}
