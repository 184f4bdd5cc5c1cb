/* So many annotated Ingresses of the class nginx, beside as many plain ones, on the same Services. */
import { Agent } from "node:http";
import { object } from "../cluster/objects.ts";
import { ingressObject, nginxIngress } from "../ingress-nginx/scenario.ts";
import { keyOf, times, urlOf } from "./apps.ts";
import { type Figures, medians, mediansOf } from "./measure.ts";
import { costOfRequests } from "./requests.ts";
import { Run } from "./run.ts";
import { clusterWith } from "./stored.ts";

/** The most used annotations. Each Ingress has those of one line, and the common ones. */
const ANNOTATIONS = [
  { "use-regex": "true", "rewrite-target": "/" },
  { "enable-cors": "true", "cors-allow-origin": "https://app.test" },
  { affinity: "cookie", "session-cookie-name": "route" },
  { "allowlist-source-range": "10.0.0.0/8", "limit-rps": "100000" },
  { "upstream-vhost": "app.internal", "proxy-next-upstream-tries": "2" },
];
const COMMON = { "proxy-body-size": "8m", "proxy-read-timeout": "120", "ssl-redirect": "false" };

const hostOf = (n: number) => `nginx-${n}.test`;

function annotated(n: number, path = "/") {
  const annotations = { ...ANNOTATIONS[n % ANNOTATIONS.length], ...COMMON };
  const [namespace, service] = keyOf(n).split("/");
  return ingressObject(
    nginxIngress(`nginx-${n}`, hostOf(n), { annotations, paths: { [path]: service } }),
    namespace,
  );
}

const configMap = (turn: number) =>
  object("v1", "ConfigMap", "default/nginx", { data: { "hide-headers": turn % 2 ? "x-backend" : "" } });

export async function amongAnnotated(size: number, nodeFlags: string[]): Promise<Figures> {
  const workload = { shape: "plain", size, api: "ingress" } as const;
  const cluster = await clusterWith(workload);
  await cluster.api.apply(configMap(0), ...times(size, (n) => annotated(n)));
  const ingressNginx = { classes: ["nginx"], configMap: { namespace: "default", name: "nginx" } };
  const run = new Run(cluster, workload, undefined, nodeFlags, { ingressNginx });
  await run.coldStart();
  await noteEdits(run);
  await run.note((sample) => {
    const isHidden = async () => !(await run.get(`http://${hostOf(0)}/`)).backend === (sample % 2 === 0);
    return run.costOf("edit of the ConfigMap", [configMap(sample + 1)], isHidden);
  });
  run.notePeaks();
  await run.stopControlPlane();
  await noteRequestCosts(run);
  await cluster.stop();
  return run.figures;
}

/** Route tables differ in size, and V8 compiles during half of the first edits. So the median of 21 is not steady. */
const EDITS = 101;

/** The two kinds take turns, so that a change in the machine's speed meets both. */
async function noteEdits(run: Run): Promise<void> {
  const samples: Figures[] = [];
  const count = Math.min(EDITS, run.workload.size >> 1);
  for (const n of times(count, (index) => 1 + 2 * Math.floor((index * run.workload.size) / (2 * count)))) {
    const hasMoved = run.hasMoved(`http://${hostOf(n)}/`);
    samples.push({
      ...(await run.costOfEdit(n)),
      ...(await run.costOf("edit of an annotated one", [annotated(n, "/moved")], hasMoved)),
    });
  }
  Object.assign(run.figures, mediansOf(samples));
}

/** The even apps were not edited. Five of them have each kind of annotation. */
async function noteRequestCosts({ envoy, workload, figures }: Run): Promise<void> {
  const agent = new Agent({ keepAlive: true });
  const costOf = (url: (n: number) => string) =>
    costOfRequests(
      envoy,
      times(ANNOTATIONS.length, (n) => url(2 * n)),
      100,
      { agent },
    );
  const costs = await medians(async () => ({
    "Envoy CPU per request, µs": await costOf((n) => urlOf(workload, n)),
    "the same for an annotated one, µs": await costOf((n) => `http://${hostOf(n)}/`),
  }));
  Object.assign(figures, costs);
  agent.destroy();
}
