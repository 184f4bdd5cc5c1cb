/* What a request costs Envoy under each policy, and under none. All take turns, because the machine's speed drifts. */
import { Agent } from "node:http";
import { MIN_HOSTS_FOR_STUBS } from "../../../src/envoy/routes/wildcard-stub.ts";
import type { Fault } from "../../cluster/bulkhead.ts";
import type { Cluster } from "../../cluster/cluster.ts";
import type { Envoy } from "../../cluster/envoy.ts";
import { root, route, routePolicy } from "../../cluster/objects.ts";
import { GATEWAY } from "../../cluster/sandbox.ts";
import { OidcProvider } from "../../servers/oidc-provider.ts";
import { Visitor } from "../../support/visitor.ts";
import { times } from "../apps.ts";
import { type Figures, median, untilQuiet } from "../measure.ts";
import { costOfRequests } from "../requests.ts";
import { filterChainCosts } from "./filter-chains.ts";
import { sampleObjects, samples } from "./samples.ts";

const [ROUNDS, CONNECTIONS, REQUESTS_EACH] = [9, 8, 40];

/** A build whose filter chains lack the filters that only a RoutePolicy enables. */
const WITHOUT_FILTERS: Fault = {
  file: "envoy/filters/index.js",
  replace: "export function httpFilters(",
  with: `for (const filter of [...accessControls, slots, bodyLimit, errorPages]) delete filter.httpFilters;
    export function httpFilters(`,
};

interface Subject {
  readonly envoy: Envoy;
  readonly url: string;
  readonly headers?: object;
}

export async function requestCosts(cluster: Cluster): Promise<Figures> {
  const provider = await new OidcProvider({ address: GATEWAY }).start();
  const policies = Object.entries(samples(provider));
  const host = (name: string, fqdn = `${name}.test`) =>
    root(`bench/${name}`, fqdn, { routes: [route("/", "app")] });
  await cluster.backend("bench/app");
  await cluster.api.apply(
    ...sampleObjects("bench", provider),
    ...times(MIN_HOSTS_FOR_STUBS, (n) => host(`host-${n}`)),
    host("wildcard", "*.wildcard.test"),
    ...policies.map(([, { spec }], n) => routePolicy(`bench/policy-${n}`, [`HTTPProxy/host-${n}`], spec)),
  );
  const start = async (faults: Fault[]) =>
    cluster
      .envoy(await cluster.controller({ flags: ["--shadow"], faults }).start(), { sidecar: true })
      .start();
  const [envoy, bare] = await Promise.all([start([]), start([WITHOUT_FILTERS])]);

  const urlOf = (n: number) => `http://host-${n}.test/`;
  const [plain, wildcard] = [urlOf(policies.length), "http://www.wildcard.test/"];
  const subjects: Record<string, Subject> = {
    "no policy": { envoy, url: plain },
    "no policy, and no such filters": { envoy: bare, url: plain },
    "a wildcard host with no policy": { envoy, url: wildcard },
    "a wildcard host, and no such filters": { envoy: bare, url: wildcard },
  };
  for (const [n, [name, { spec, headers }]] of policies.entries()) {
    const visitor = new Visitor(envoy, provider);
    if ("oidc" in spec || "sessionPersistence" in spec) await visitor.open(urlOf(n), "alice");
    const cookie = visitor.cookieFor(urlOf(n));
    subjects[name] = { envoy, url: urlOf(n), headers: cookie ? { cookie } : headers };
  }
  await untilQuiet(
    cluster.controllers.map(({ program }) => program),
    500,
  );
  const figures = { ...(await inTurns(subjects)), ...(await filterChainCosts(cluster, envoy, bare)) };
  await provider.stop();
  return figures;
}

async function inTurns(subjects: Record<string, Subject>): Promise<Figures> {
  const agent = new Agent({ keepAlive: true });
  const rounds = new Map(Object.keys(subjects).map((name): [string, number[]] => [name, []]));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [name, { envoy, url, headers }] of Object.entries(subjects)) {
      const urls = times(CONNECTIONS, () => url);
      rounds
        .get(name)
        .push(await costOfRequests(envoy, urls, REQUESTS_EACH, { agent, headers: { ...headers } }));
    }
  }
  agent.destroy();
  // The first round opens connections and fills caches.
  return Object.fromEntries(
    [...rounds].map(([name, costs]) => [`Envoy's µs for a request: ${name}`, median(costs.slice(1))]),
  );
}
