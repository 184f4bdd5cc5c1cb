/* Envoy's own floor: each change as the smallest resources that make it, already encoded, with no controller. */
import { createCa, issueCertificate, type KeyPair } from "../../src/pki/issue.ts";
import { any } from "../../src/proto/index.ts";
import { Envoy } from "../cluster/envoy.ts";
import { sandboxFolder } from "../cluster/sandbox.ts";
import { pods, times } from "./apps.ts";
import { type BareResource, BareXds } from "./bare-xds.ts";
import { cpu, type Figures, medians, timeUntil, untilQuiet } from "./measure.ts";

const ADS = { ads: {}, resource_api_version: "V3" };
/** How many route tables Bulkhead spreads plain hosts over. */
const TABLES = 64;

/** What Envoy starts with, and change number `n`: its resources, and the URL that then serves. */
interface Scenario {
  readonly initial: readonly BareResource[];
  readonly change: (n: number) => [BareResource[], string];
}

function cluster(n: number): BareResource {
  const address = { socket_address: { address: pods[0].address, port_value: pods[0].port } };
  const load_assignment = {
    cluster_name: `app-${n}`,
    endpoints: [{ lb_endpoints: [{ endpoint: { address } }] }],
  };
  return ["cluster", { name: `app-${n}`, type: "STATIC", load_assignment }];
}

const route = (prefix: string, n: number) => ({ match: { prefix }, route: { cluster: `app-${n}` } });
const host = (n: number, routes = [route("/", n)]) => ({
  name: `app-${n}`,
  domains: [`app-${n}.test`],
  routes,
});
const table = (name: string, virtual_hosts: object[]): BareResource => ["routes", { name, virtual_hosts }];

function chain(tableName: string, fields: object = {}) {
  const router = any("envoy.extensions.filters.http.router.v3.Router", {});
  const typed_config = any(
    "envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager",
    {
      stat_prefix: "floor",
      rds: { route_config_name: tableName, config_source: ADS as never },
      http_filters: [{ name: "router", typed_config: router }],
    },
  );
  return { filters: [{ name: "http", typed_config }], ...fields };
}

function tlsChain(n: number) {
  const typed_config = any("envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext", {
    common_tls_context: {
      tls_certificate_sds_secret_configs: [{ name: `app-${n}`, sds_config: ADS as never }],
    },
  });
  return chain(`app-${n}`, {
    filter_chain_match: { server_names: [`app-${n}.test`] },
    transport_socket: { name: "tls", typed_config },
  });
}

function listener(port_value: number, filter_chains: object[]): BareResource {
  const typed_config = any("envoy.extensions.filters.listener.tls_inspector.v3.TlsInspector", {});
  const listener_filters = port_value === 8443 ? [{ name: "tls_inspector", typed_config }] : [];
  const address = { socket_address: { address: "0.0.0.0", port_value } };
  return ["listener", { name: "floor", address, listener_filters, filter_chains }];
}

/** A new cluster, and one of the tables with one more host. */
function plainHosts(size: number): Scenario {
  const neighbours = times(Math.round(size / TABLES), (n) => host(n));
  return {
    initial: [...times(size, cluster), listener(8080, [chain("hosts")]), table("hosts", neighbours)],
    change: (n) => [
      [cluster(size + n), table("hosts", [...neighbours, host(size + n)])],
      `http://app-${size + n}.test/`,
    ],
  };
}

/** The host's table, with another prefix in one route. */
function sharedHost(size: number): Scenario {
  const tableAfter = (n: number) =>
    table("hosts", [
      host(
        0,
        times(size, (app) => route(app === 1 ? `/moved-${n}/` : `/${app}/`, app)),
      ),
    ]);
  return {
    initial: [...times(size, cluster), listener(8080, [chain("hosts")]), tableAfter(-1)],
    change: (n) => [[tableAfter(n)], `http://app-0.test/moved-${n}/`],
  };
}

/** A new cluster, secret and table, and a listener with one more filter chain beside `neighbours`. */
function tlsHosts(size: number, neighbours: number, { certificate, key }: KeyPair): Scenario {
  const tls_certificate = {
    certificate_chain: { inline_string: certificate },
    private_key: { inline_string: key },
  };
  // Envoy asks for the secrets and tables when a listener names them, so those of the new hosts are held from the start.
  const held = times(size + 100, (n): BareResource[] => [
    ["secret", { name: `app-${n}`, tls_certificate }],
    table(`app-${n}`, [host(n)]),
  ]);
  const chains = times(neighbours, tlsChain);
  return {
    initial: [...times(size, cluster), ...held.flat(), listener(8443, chains)],
    change: (n) => [
      [cluster(size + n), listener(8443, [...chains, tlsChain(size + n)])],
      `https://app-${size + n}.test/`,
    ],
  };
}

async function floorOf(name: string, { initial, change }: Scenario): Promise<Figures> {
  const server = await new BareXds().start(initial);
  const envoy = await new Envoy(sandboxFolder(), server.xdsPort).start();
  const figures = await medians(async (n) => {
    const [resources, url] = change(n);
    const send = server.prepare(resources);
    await untilQuiet([envoy.program]);
    const before = cpu(envoy.program, "main");
    send();
    const latency = await timeUntil(async () => (await envoy.request(url)).status === 200);
    await untilQuiet([envoy.program]);
    return {
      [`${name} serves, ms`]: latency,
      [`${name}: Envoy CPU, ms`]: cpu(envoy.program, "main") - before,
    };
  });
  await envoy.program.stop();
  server.stop();
  return figures;
}

export async function envoysFloor(): Promise<Figures> {
  const pair = await issueCertificate(await createCa("floor"), { commonName: "floor" });
  return {
    ...(await floorOf("plain-5000: new app", plainHosts(5000))),
    ...(await floorOf("shared-2000: edit", sharedHost(2000))),
    ...(await floorOf("tls-1000: new app", tlsHosts(1000, 1000, pair))),
    ...(await floorOf("tls-1000-sharded: new app", tlsHosts(1000, 1, pair))),
  };
}
