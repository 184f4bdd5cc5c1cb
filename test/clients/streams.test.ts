import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { gatewayRoute, listener, parent } from "../cluster/gateway-objects.ts";
import { endpointSlice, object, root } from "../cluster/objects.ts";
import { listening } from "../cluster/ports.ts";
import { Program } from "../cluster/process.ts";
import { POD_NETWORK } from "../cluster/sandbox.ts";
import { deployRoutes } from "../support/gateways.ts";
import { deploy, useCluster } from "../support/stage.ts";
import { pathOf } from "./programs.ts";
import { EDGE, Edge, hostOf, outputOf } from "./targets.ts";

const cluster = useCluster();
const edge = new Edge(cluster, [
  listener("UDP", 53),
  listener("TCP", 53),
  listener("TCP", 5432),
  listener("TLS", 5433, { tls: { mode: "Passthrough" } }),
]);
const servers: Program[] = [];
afterAll(() => Promise.all(servers.map((server) => server.stop("SIGQUIT"))));

function routeTo(kind: string, name: string, port: number, sectionName: string, spec = {}) {
  const rules = [{ backendRefs: [{ name, port }] }];
  return gatewayRoute(kind, `apps/${name}`, EDGE, {
    parentRefs: [parent(EDGE, { sectionName })],
    rules,
    ...spec,
  });
}

async function startDns(address: string): Promise<void> {
  const folder = mkdtempSync(join(cluster.folder, "dns-"));
  const records = [
    "@ 60 IN SOA ns hostmaster 1 60 60 60 60",
    "www 60 IN A 192.0.2.1",
    `large 60 IN TXT ${`"${"x".repeat(250)}" `.repeat(12)}`,
  ];
  writeFileSync(join(folder, "zone"), `${records.join("\n")}\n`);
  writeFileSync(
    join(folder, "Corefile"),
    `zone.test:5353 {\nbind ${address}\nfile ${join(folder, "zone")}\n}\n`,
  );
  const server = new Program("coredns", [pathOf("coredns"), "-conf", join(folder, "Corefile")]);
  servers.push(await listening(server, address, 5353));
}

test("dig gets through a UDPRoute and a TCPRoute what it gets from CoreDNS", async () => {
  const address = `${POD_NETWORK}.200.1`;
  await startDns(address);
  const ports = ["UDP", "TCP"].map((protocol) => ({ name: protocol.toLowerCase(), port: 5353, protocol }));
  await cluster.api.apply(object("v1", "Service", "apps/dns", { spec: { clusterIP: "None", ports } }), {
    ...endpointSlice("apps/dns", [address], 0),
    ports,
  });
  await deployRoutes(
    cluster,
    routeTo("UDPRoute", "dns", 5353, "udp-53"),
    routeTo("TCPRoute", "dns", 5353, "tcp-53"),
  );

  const dig = async (server: string, port: number, query: string) => {
    const flags = ["+tries=1", "+nocookie", "+noall", "+answer", "+comments"];
    const output = await outputOf("dig", [`@${server}`, "-p", String(port), ...flags, ...query.split(" ")]);
    return output.replace(/id: \d+/g, "");
  };
  for (const [query, expected] of Object.entries({
    "www.zone.test": /192\.0\.2\.1/,
    "absent.zone.test": /NXDOMAIN/,
    // 3,000 bytes in one datagram, and then the same by TCP after a truncated answer.
    "+bufsize=4096 +ignore large.zone.test TXT": /("x{250}" ?){12}/,
    "+noedns large.zone.test TXT": /("x{250}" ?){12}/,
  })) {
    const direct = await dig(address, 5353, query);
    expect(direct, query).toMatch(expected);
    expect(await dig(edge.own, 10_053, query), query).toBe(direct);
  }
});

async function startPostgres(address: string): Promise<void> {
  const data = mkdtempSync(join(cluster.folder, "postgres-"));
  // PostgreSQL refuses to run as root, which the sandbox makes us.
  const asUser = ["--user", "--map-user=1000"];
  await outputOf("unshare", [
    ...asUser,
    pathOf("initdb"),
    "--username=app",
    "--no-sync",
    "--no-locale",
    data,
  ]);
  writeFileSync(join(data, "server.crt"), edge.pair.certificate);
  writeFileSync(join(data, "server.key"), edge.pair.key, { mode: 0o600 });
  writeFileSync(join(data, "pg_hba.conf"), "host all all all trust\n");
  const server = new Program("postgres", [
    "unshare",
    ...asUser,
    pathOf("postgres"),
    "-D",
    data,
    "-h",
    address,
    "-k",
    "",
    "-l",
  ]);
  servers.push(server);
  await server.until(async () => server.output.includes("ready to accept connections"));
}

test("psql gets through a TCPRoute, a TLSRoute and a tcpproxy what it gets from PostgreSQL", async () => {
  const address = await cluster.reserve("apps/db", 5432);
  await startPostgres(address);
  const tcpproxy = { services: [{ name: "db", port: 80 }] };
  await deploy(cluster, root("apps/db", hostOf("db", "HTTPProxy"), { tls: { passthrough: true }, tcpproxy }));
  await deployRoutes(
    cluster,
    routeTo("TCPRoute", "db", 80, "tcp-5432"),
    routeTo("TLSRoute", "db", 80, "tls-5433", { hostnames: [hostOf("db", "TLSRoute")] }),
  );
  const rows = join(cluster.folder, "rows");
  writeFileSync(rows, Array.from({ length: 200_000 }, (_, n) => `${n}\n`).join(""));

  const psql = (way: string, at: string, port: number, more = "") => {
    const tls = `sslmode=verify-full sslrootcert=${edge.caFile} ${more}`;
    const commands = [
      "create temporary table numbers (n bigint)",
      `\\copy numbers from ${rows}`,
      "select sum(n) from numbers",
      "select n from numbers order by n",
    ];
    const connection = `host=${hostOf("db", way)} hostaddr=${at} port=${port} user=app dbname=postgres ${tls}`;
    return outputOf(pathOf("psql"), [
      "--no-psqlrc",
      "-At",
      connection,
      ...commands.flatMap((text) => ["-c", text]),
    ]);
  };
  const direct = await psql("direct", address, 5432);
  expect(direct).toMatch(/^CREATE TABLE\nCOPY 200000\n19999900000\n0\n1\n/);
  const bySni = "sslnegotiation=direct";
  const results = {
    "TCPRoute, plain": await psql("TCPRoute", edge.own, 5432, "sslmode=disable"),
    TCPRoute: await psql("TCPRoute", edge.own, 5432),
    TLSRoute: await psql("TLSRoute", edge.own, 5433, bySni),
    HTTPProxy: await psql("HTTPProxy", edge.shared, 8443, bySni),
  };
  expect(Object.keys(results).filter((way) => results[way] !== direct)).toEqual([]);
});
