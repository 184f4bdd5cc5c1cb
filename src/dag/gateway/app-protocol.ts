import { quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import type { ServicePort } from "../refs/services.ts";

const FAULT = "RouteError/UnsupportedProtocol";
const FOR_BOTH = ["http", "https", "tcp", "kubernetes.io/h2c"];

/** The other kinds of route pass bytes through, whatever their protocol. */
const knownByKind = new Map([
  ["HTTPRoute", [...FOR_BOTH, "kubernetes.io/ws", "kubernetes.io/wss"]],
  ["GRPCRoute", [...FOR_BOTH, "grpc", "http2", "h2c"]],
]);

/** Whether a route of this kind may use the port. A name that Kubernetes does not define may still mean HTTP, and gets a warning. */
export function checkAppProtocol(port: ServicePort, kind: string, findings: Findings): boolean {
  const { appProtocol } = port;
  if (appProtocol === undefined || (knownByKind.get(kind)?.includes(appProtocol) ?? true)) return true;
  const message = `has the appProtocol ${quote(appProtocol)}, which ${kind}s do not support`;
  if (appProtocol.startsWith("kubernetes.io/")) return findings.at("port").error(FAULT, message) ?? false;
  const instead = kind === "GRPCRoute" ? "HTTP/2" : "HTTP/1.1; for HTTP/2 write kubernetes.io/h2c";
  findings.at("port").warn(FAULT, `${message}, so it gets ${instead}`);
  return true;
}
