/* A backend, and every way to it: straight, and through Bulkhead by each API, with TLS and without. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect } from "vitest";
import type { KeyPair } from "../../src/pki/issue.ts";
import { run } from "../cluster/bulkhead.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { gateway, gatewayClass, gatewayRoute, httpsListener, listener } from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, root, route, tlsSecret } from "../cluster/objects.ts";
import { deployRoutes, envoyFor } from "../support/gateways.ts";
import { ALONE, deploy } from "../support/stage.ts";

export const PORTS = { http: 8080, https: 8443 };
export const EDGE = "apps/edge";

export interface Target {
  /** `direct`, or the kind of object that routes to the backend. */
  readonly way: string;
  readonly scheme: "http" | "https";
  readonly host: string;
  readonly address: string;
  readonly port: number;
  readonly url: string;
}

export interface BackendKind {
  /** Starts the backend on both of PORTS. Its Service leads to the one without TLS. */
  readonly start: (address: string, pair: KeyPair) => Promise<void>;
  readonly appProtocol?: string;
  readonly routeKinds?: readonly string[];
}

/** The shared Envoy, and a Gateway's own. */
export class Edge {
  pair: KeyPair;
  caFile: string;
  shared: string;
  own: string;

  constructor(
    private readonly cluster: Cluster,
    moreListeners: readonly object[] = [],
  ) {
    beforeAll(() => this.start(moreListeners));
  }

  /** Returns the ways to a new backend, once each of them is Ready. */
  async expose(
    name: string,
    { start, appProtocol, routeKinds = ["HTTPRoute"] }: BackendKind,
  ): Promise<Target[]> {
    const { cluster } = this;
    const address = await cluster.reserve(`apps/${name}`, PORTS.http);
    await start(address, this.pair);
    const service = { apiVersion: "v1", kind: "Service", metadata: { namespace: "apps", name } };
    await cluster.api.patch(service, { spec: { ports: [{ name: "main", port: 80, appProtocol }] } });
    await this.route(name, routeKinds);
    const ways = [
      ["direct", address],
      ["HTTPProxy", this.shared],
      ["Ingress", this.shared],
      ...routeKinds.map((kind) => [kind, this.own]),
    ];
    return ways.flatMap(([way, at]) =>
      (["http", "https"] as const).map((scheme) => {
        const port = at === this.own ? { http: 10_080, https: 10_443 }[scheme] : PORTS[scheme];
        const host = hostOf(name, way);
        return { way, scheme, host, address: at, port, url: `${scheme}://${host}:${port}` };
      }),
    );
  }

  private async route(name: string, routeKinds: readonly string[]): Promise<void> {
    const [key, { cluster }] = [`apps/${name}`, this];
    const byIngress = hostOf(name, "Ingress");
    await cluster.api.apply(
      ingress(key, byIngress, [ingressPath("/", name)], {
        tls: [{ hosts: [byIngress], secretName: "tls" }],
        annotations: { "projectcontour.io/websocket-routes": "/" },
      }),
    );
    const routes = [route("/", name, { permitInsecure: true, enableWebsockets: true })];
    await deploy(cluster, root(key, hostOf(name, "HTTPProxy"), { tls: { secretName: "tls" }, routes }));
    const rules = [{ backendRefs: [{ name, port: 80 }] }];
    await deployRoutes(
      cluster,
      ...routeKinds.map((kind) => gatewayRoute(kind, key, EDGE, { hostnames: [hostOf(name, kind)], rules })),
    );
  }

  private async start(moreListeners: readonly object[]): Promise<void> {
    const { cluster } = this;
    await cluster.installGatewayApi("standard");
    this.pair = await cluster.certificate("*.clients.test");
    this.caFile = join(cluster.folder, "clients-ca.pem");
    writeFileSync(this.caFile, cluster.ca.certificate);
    const edge = gateway(EDGE, {
      listeners: [listener("HTTP", 80), httpsListener(undefined, "tls"), ...moreListeners],
    });
    await cluster.api.apply(tlsSecret("apps/tls", this.pair), gatewayClass("bulkhead"), edge);
    const controller = await cluster.controller({ flags: [ALONE] }).start();
    const [shared, own] = await Promise.all([
      cluster.envoy(controller).start(),
      envoyFor(cluster, controller, edge),
    ]);
    [this.shared, this.own] = [shared.address, own.envoy.address];
  }
}

export function hostOf(name: string, way: string): string {
  return `${name}-${way.toLowerCase()}.clients.test`;
}

/** Straight to the backend, `act` gives what is expected. Through Bulkhead it gives all that it gives there. */
export async function expectSameAsDirect(
  targets: readonly Target[],
  act: (target: Target) => Promise<object>,
  expected: object,
): Promise<void> {
  const direct = {};
  for (const target of targets) {
    const [result, label] = [await act(target), `${target.way} by ${target.scheme}`];
    if (target.way === "direct") expect(result, label).toMatchObject(expected);
    direct[target.scheme] ??= result;
    expect.soft(result, label).toEqual(direct[target.scheme]);
  }
}

/** What a program prints. Throws if it fails. */
export async function outputOf(program: string, args: readonly string[], env?: Record<string, string>) {
  const { code, stdout, stderr } = await run(program, args, env);
  if (code !== 0) throw new Error(`${program} ${args.join(" ").slice(0, 300)}: ${stderr}`);
  return stdout;
}
