/* How long the admission webhook takes to answer, and what a flood of dry runs costs another team. */
import { Agent } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import type { KubeObject } from "../cluster/api.ts";
import type { Cluster } from "../cluster/cluster.ts";
import { httpProxy, include, root, route } from "../cluster/objects.ts";
import { freePort } from "../cluster/process.ts";
import { post, registrationIn, reviewOf, webhookFlags } from "../support/webhook.ts";
import { keyOf, routeOf, times, urlOf } from "./apps.ts";
import { type Figures, median, timeUntil, untilQuiet } from "./measure.ts";
import { clusterWith } from "./stored.ts";

const SAMPLES = 41;
const PROXIES = "/apis/projectcontour.io/v1/namespaces/team-0/httpproxies";

/** `size` hosts of their own, and one more that a fifth as many children share. */
export async function timeWebhook(size: number): Promise<Figures> {
  const workload = { shape: "plain", size, api: "httpproxy" } as const;
  const cluster = await clusterWith(workload);
  const child = (n: number, routes = [route("/", `app-${n}`)]) => httpProxy(`${keyOf(n)}-child`, { routes });
  const shared = root("default/shared", "shared.test", {
    includes: times(size / 5, (n) => include(`/${n}/`, `${keyOf(n)}-child`)),
  });
  await cluster.api.apply(shared, ...times(size / 5, (n) => child(n)));

  // The first statuses of so many objects take long, and a follower answers in the same way. So a leader only registers the webhook.
  const port = freePort();
  const leader = cluster.controller({
    flags: [...webhookFlags("warn", freePort(), port), "--watch-namespaces=default,team-0"],
  });
  await leader.start();
  await timeUntil(() => registrationIn(cluster), 100);
  const controller = await cluster.controller({ flags: webhookFlags("warn", port) }).start();
  const envoy = await cluster.envoy(controller).launch();
  const serves = (url: string) => async () => (await envoy.request(url)).status === 200;
  await timeUntil(serves(urlOf(workload, size - 1)), 100);
  await untilQuiet([controller.program], 1000);

  const timeOf = await timerFor(cluster);
  const app = (sample: number) => (sample * 7) % (size / 5);
  const badRoute = (n: number) => route("/", `app-${n}`, { timeoutPolicy: { response: "soon" } });
  const figures = {
    ...(await timeOf("new host", (n) => [
      root(`${keyOf(n)}-new`, `new-${n}.test`, { routes: [route("/", `app-${n}`)] }),
    ])),
    ...(await timeOf("edit on a shared host", (n) => [
      child(app(n), [route("/moved", `app-${app(n)}`)]),
      child(app(n)),
    ])),
    ...(await timeOf(
      "broken object",
      (n) => [root(keyOf(n), `app-${n}.test`, { routes: [badRoute(n)] }), routeOf(workload, n)],
      "soon",
    )),
    ...(await timeOf(
      "broken object on a shared host",
      (n) => [child(app(n), [badRoute(app(n))]), child(app(n))],
      "soon",
    )),
  };

  const editServes = async (first: number): Promise<number> => {
    const took: number[] = [];
    for (const n of times(11, (sample) => first + sample)) {
      await cluster.api.apply(routeOf(workload, n, "moved"));
      took.push(await timeUntil(async () => !(await serves(urlOf(workload, n))())));
    }
    return median(took);
  };
  figures["another team's edit serves, ms"] = await editServes(1);
  const stopFlood = flood(cluster);
  figures["the same under a flood of dry runs, ms"] = await editServes(13);
  Object.assign(
    figures,
    await timeOf(
      "broken object under that flood",
      () => [root("team-1/b", "b.test", { routes: [badRoute(1)] })],
      "soon",
    ),
  );
  await stopFlood();
  await cluster.stop();
  return figures;
}

/** Times the webhook alone, over a connection that is kept open as the API server's is. The first sample counts too. */
async function timerFor(cluster: Cluster) {
  const [registration, agent] = [await registrationIn(cluster), new Agent({ keepAlive: true })];
  const stored = async (object?: KubeObject) => object && cluster.api.get(object);
  return async (
    name: string,
    editOf: (sample: number) => KubeObject[],
    warning?: string,
  ): Promise<Figures> => {
    const took: number[] = [];
    for (let sample = 0; sample < SAMPLES; sample++) {
      const [object, current] = editOf(sample);
      const old = await stored(current);
      const metadata = { creationTimestamp: "2100-01-01T00:00:00Z", ...old?.metadata, ...object.metadata };
      const body = reviewOf(
        { ...object, metadata: { ...metadata, generation: (old?.metadata.generation ?? 0) + 1 } },
        old,
      );
      const startedAt = performance.now();
      const { response } = JSON.parse((await post(registration, body, agent)).body);
      took.push(performance.now() - startedAt);
      // Checks that follow without a pause are held to a quarter of the thread, which the flood measures.
      await sleep(3 * took[sample]);
      if (warning ? !response.warnings[0]?.includes(warning) : response.warnings.length > 0)
        throw new Error(`${name}: unexpected warnings: ${response.warnings}`);
    }
    return { [`${name}: median, ms`]: median(took), [`${name}: slowest, ms`]: Math.max(...took) };
  };
}

/** One team sends dry runs of an object with 2,000 routes through the API server, two at a time. */
function flood({ api }: Cluster): () => Promise<unknown> {
  const large = root("team-0/large", "large.test", { routes: times(2000, (n) => route(`/${n}/`, "app-0")) });
  let isStopped = false;
  const senders = times(2, async () => {
    while (!isStopped) await api.post(`${PROXIES}?dryRun=All`, large);
  });
  return () => {
    isStopped = true;
    return Promise.all(senders);
  };
}
