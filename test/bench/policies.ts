/* What a RoutePolicy costs: to add and to edit, in a small cluster and a large one, and for each request. */
import { routePolicy } from "../cluster/objects.ts";
import { HASHES, htpasswd, opaqueSecret } from "../support/passwords.ts";
import { keyOf, urlOf } from "./apps.ts";
import type { Figures } from "./measure.ts";
import { requestCosts } from "./policies/requests.ts";
import { Run } from "./run.ts";
import { clusterWith } from "./stored.ts";

const [FEW, MANY] = [50, 5000];

export async function measurePolicies(): Promise<Figures> {
  const figures: Figures = {};
  for (const size of [FEW, MANY]) {
    const workload = { shape: "plain", size, api: "httpproxy" } as const;
    const run = new Run(await clusterWith(workload), workload, undefined, []);
    await run.coldStart();
    await policyChanges(run);
    Object.assign(
      figures,
      Object.fromEntries(Object.entries(run.figures).filter(([name]) => /policy/.test(name))),
    );
    await run.cluster.stopFleet();
    if (size === FEW) Object.assign(figures, await requestCosts(run.cluster));
    await run.cluster.stop();
  }
  return figures;
}

/** A host gets a password, and then an IP filter too. */
function policyChanges(run: Run): Promise<void> {
  const { cluster, workload } = run;
  return run.note(async (sample) => {
    const n = run.appToChange(sample);
    const answers = (status: number) => async () => (await run.get(urlOf(workload, n))).status === status;
    const policy = (spec: object) =>
      routePolicy(keyOf(n), [`HTTPProxy/app-${n}`], { basicAuth: { secretName: `app-${n}` }, ...spec });
    const ipDenyPolicy = [{ source: "Peer", cidr: "0.0.0.0/0" }];
    await cluster.api.apply(opaqueSecret(keyOf(n), { auth: htpasswd({ user: HASHES.sha }) }));
    return {
      ...(await run.costOf(`new policy among ${workload.size}`, [policy({})], answers(401))),
      ...(await run.costOf(`edited policy among ${workload.size}`, [policy({ ipDenyPolicy })], answers(403))),
    };
  });
}
