/* Each load runs in a namespace of its own name. */
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import {
  child,
  endpointSlice,
  httpProxy,
  include,
  root,
  route,
  service,
  site,
  tlsSecret,
} from "../../cluster/objects.ts";
import { type Figures, median, timeUntil } from "../measure.ts";
import { BROKEN, statusesAhead } from "./burst.ts";
import { besideLargeObjects, largeObjects } from "./large-objects.ts";
import { type Neighbours, times } from "./neighbours.ts";

export const LOADS: Record<string, (neighbours: Neighbours) => Promise<Figures>> = {
  "broken-objects": brokenObjects,
  "hanging-probes": hangingProbes,
  "shared-child": sharedChild,
  large: largeOnes,
  "busy-service": busyService,
  "attached-children": attachedChildren,
  "deleted-tls-hosts": deletedTlsHosts,
};

async function brokenObjects(neighbours: Neighbours): Promise<Figures> {
  await neighbours.start();
  return { "statuses ahead of another team's, of 500": await statusesAhead(neighbours, Object.keys(BROKEN)) };
}

/** Four apps whose 30 s health probes never get an answer. They arrive 2 s apart, so that all four hang at once. */
async function hangingProbes(neighbours: Neighbours): Promise<Figures> {
  const { cluster } = neighbours;
  await neighbours.start();
  const healthCheckPolicy = { path: "/healthz", timeoutSeconds: 30, intervalSeconds: 30 };
  const [servers, waits] = [[], [] as Promise<number>[]];
  const timeNewApp = async (name: string): Promise<number> => {
    await cluster.backend(`other/${name}`);
    const [app] = await cluster.api.apply(
      root(`other/${name}`, `${name}.test`, { routes: [route("/", name)] }),
    );
    return timeUntil(() => neighbours.untilReady(app));
  };
  for (const name of times(4, (n) => `mute-${n}`)) {
    servers.push(createServer(() => {}).listen(8080, await cluster.reserve(neighbours.key(name), 8080)));
    await cluster.api.apply(
      root(neighbours.key(name), `${name}.test`, { routes: [route("/", name, { healthCheckPolicy })] }),
    );
    waits.push(timeNewApp(`after-${name}`));
    await sleep(2000);
  }
  const envoy = await cluster.envoy(neighbours.controller).launch();
  const start = await timeUntil(
    async () => (await envoy.request("http://after-mute-3.test/")).status === 200,
    20,
  );
  const figures = {
    "another team's Ready, slowest, ms": Math.max(...(await Promise.all(waits))),
    "a new Envoy serves, ms": start,
  };
  for (const server of servers) server.close().closeAllConnections();
  return figures;
}

/** One child with 20 routes is included under 1,000 roots. */
async function sharedChild(neighbours: Neighbours): Promise<Figures> {
  const key = neighbours.key("child");
  const version = (name: string) =>
    httpProxy(key, { routes: times(20, (n) => route(`/${name}/${n}/`, "app")) });
  const roots = times(1000, (n) =>
    root(neighbours.key(`root-${n}`), `${n}.roots.test`, { includes: [include("/", key)] }),
  );
  await neighbours.start([version("old"), ...roots]);
  await neighbours.untilCalm();
  await neighbours.longestStop();
  const [edited] = await neighbours.cluster.api.apply(version("new"));
  const ready = timeUntil(() => neighbours.untilReady(edited));
  const others = await neighbours.timeOtherEditsDuring(ready);
  await neighbours.untilCalm();
  return { "the edit is Ready, ms": await ready, ...others, ...(await neighbours.longestStop()) };
}

/** Each is created, served and given its status, and then deleted. */
async function largeOnes(neighbours: Neighbours): Promise<Figures> {
  const { cluster, namespace } = neighbours;
  await neighbours.start(besideLargeObjects(namespace));
  const figures: Figures = {};
  for (const [name, object] of Object.entries(largeObjects(namespace, 0, cluster.ca.certificate))) {
    await neighbours.longestStop();
    await neighbours.create([object]);
    const others = await neighbours.timeOtherEditsDuring(neighbours.untilCalm());
    await cluster.api.delete(object);
    await neighbours.untilCalm();
    const { "another team's edit, median, ms": _, ...own } = {
      ...others,
      ...(await neighbours.longestStop()),
    };
    for (const [label, value] of Object.entries(own)) figures[`${name}, ${label}`] = value;
  }
  return figures;
}

/** A Service of 5,000 endpoints in 50 slices changes 8 times a second, for 10 s. */
async function busyService(neighbours: Neighbours): Promise<Figures> {
  const sliceOf = (index: number, version: number) => {
    const addresses = times(100, (n) => `10.88.${100 + index}.${n === 0 ? 101 + (version % 150) : n}`);
    const slice = endpointSlice(neighbours.key("big"), addresses, 8080);
    return { ...slice, metadata: { ...slice.metadata, name: `big-${index}` } };
  };
  const host = root(neighbours.key("site"), "big.test", { routes: [route("/", "big")] });
  await neighbours.start([service(neighbours.key("big")), host, ...times(50, (index) => sliceOf(index, 0))]);
  await neighbours.untilReady(host);
  const changes = times(80, async (n) => {
    await sleep(n * 125);
    await neighbours.cluster.api.apply(sliceOf(n % 50, n + 1));
  });
  const loads = () => neighbours.envoy.stat("^cluster\\..*_big_80\\.update_success$");
  const before = await loads();
  const others = await neighbours.timeOtherEditsDuring(Promise.all(changes));
  await neighbours.untilCalm();
  return { ...others, "versions that Envoy loaded, of 80": (await loads()) - before };
}

/** 2,000 children, told apart by a header, under a root with an IP filter. 20 of them fall back. */
async function attachedChildren(neighbours: Neighbours): Promise<Figures> {
  const { api } = neighbours.cluster;
  const parentKey = neighbours.key("parent");
  const childOf = (n: number, prefix: string, serviceName = "app") => {
    const conditions = [{ prefix }, { header: { name: "x-tenant", exact: `${n}` } }];
    const metadata = n < 20 ? { annotations: { "bulkhead.dev/on-invalid": "FallBack" } } : {};
    return child(
      neighbours.key(`child-${n}`),
      [parentKey],
      { routes: [route("", serviceName, { conditions })] },
      metadata,
    );
  };
  const ipAllowPolicy = [{ cidr: "10.0.0.0/8", source: "Peer" }];
  const parent = site(parentKey, "tenants.test", { ipAllowPolicy }, [route("/parent/", "app")]);
  await neighbours.start([parent, ...times(2000, (n) => childOf(n, "/old/"))]);
  const timeEdits = async (first: number): Promise<number> => {
    await neighbours.untilCalm();
    const samples: number[] = [];
    for (const n of times(5, (index) => first + index)) {
      await api.apply(childOf(n, "/new/"));
      samples.push(await neighbours.untilAnswer("http://tenants.test/new/", 200, { "x-tenant": `${n}` }));
      await sleep(200);
    }
    return median(samples);
  };
  const edit = await timeEdits(100);
  await api.apply(...times(20, (n) => childOf(n, "/old/", "missing")));
  return { "an edit, ms": edit, "an edit beside 20 in Fall Back, ms": await timeEdits(200) };
}

/** 500 TLS hosts are deleted, as fast as the API server takes that. */
async function deletedTlsHosts(neighbours: Neighbours): Promise<Figures> {
  const { cluster, namespace } = neighbours;
  const secret = tlsSecret(neighbours.key("tls"), await cluster.certificate("*.tls.test"));
  const hosts = times(500, (n) =>
    root(neighbours.key(`site-${n}`), `${n}.tls.test`, {
      tls: { secretName: "tls" },
      routes: [route("/", "app")],
    }),
  );
  await neighbours.start([secret, ...hosts]);
  await neighbours.untilCalm();
  const deletion = async (): Promise<void> => {
    await cluster.api.send("DELETE", `/apis/projectcontour.io/v1/namespaces/${namespace}/httpproxies`);
    await timeUntil(async () => (await neighbours.envoy.request("https://99.tls.test/")).status !== 200, 50);
    await neighbours.untilCalm();
  };
  return neighbours.timeOtherEditsDuring(deletion());
}
