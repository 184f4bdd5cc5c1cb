/* Calls by a real gRPC client, to GRPCRoutes on both Gateways. */
import { credentials, Metadata, makeGenericClientConstructor, status } from "@grpc/grpc-js";
import type { KeyPair } from "../../src/pki/issue.ts";
import { ECHO, grpcServer } from "../clients/servers.ts";
import { PORTS } from "../clients/targets.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { gatewayObject, parent } from "../cluster/gateway-objects.ts";
import type { Client } from "./client.ts";
import { portOf } from "./streams.ts";
import { GATEWAYS } from "./targets.ts";

const EchoClient = makeGenericClientConstructor(ECHO, "Echo");

export async function startEchoService(cluster: Cluster, key: string): Promise<void> {
  await grpcServer.start(await cluster.reserve(key, PORTS.http), await cluster.certificate("echo"));
}

/** Each rule leads to the Service `echo`. */
export function grpcRoute(key: string, host: string, ...rules: object[]) {
  return gatewayObject("GRPCRoute", key, {
    parentRefs: Object.values(GATEWAYS).map((gateway) => parent(gateway)),
    hostnames: [host],
    rules: rules.map((rule) => ({ backendRefs: [{ name: "echo", port: 80 }], ...rule })),
  });
}

/** The name of the status that a unary call and a server stream each end with. */
export async function grpcOutcomes(client: Client, ca: KeyPair, headers: Record<string, string> = {}) {
  const security =
    client.scheme === "https"
      ? credentials.createSsl(Buffer.from(ca.certificate), null, null, {
          checkServerIdentity: () => undefined,
        })
      : credentials.createInsecure();
  const echo = new EchoClient(`${client.gate.address}:${portOf(client)}`, security, {
    "grpc.default_authority": client.host,
    "grpc.ssl_target_name_override": client.host,
    "grpc.enable_http_proxy": 0,
  });
  const metadata = Metadata.fromHttp2Headers(headers);
  const endOf = (call) => new Promise((resolve) => call.on("status", ({ code }) => resolve(status[code])));
  const unary = await endOf(echo.unary("hello", metadata, () => {}));
  const stream = await endOf(
    echo
      .split("a b", metadata)
      .on("error", () => {})
      .resume(),
  );
  echo.close();
  return { unary, stream };
}
