/* One tenant's worst input. BULKHEAD_TRIALS=all tries every value in every field, and not a seeded sample. */
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { admit } from "../../src/inspect/admission/index.ts";
import type { Controller } from "../cluster/bulkhead.ts";
import type { Envoy } from "../cluster/envoy.ts";
import { caConfigMap, gateway, gatewayClass, listener } from "../cluster/gateway-objects.ts";
import { caSecret, extensionService, tlsSecret } from "../cluster/objects.ts";
import { useBystander } from "../support/bystander.ts";
import { ALONE, useCluster } from "../support/stage.ts";
import { everyTrial, type Trial } from "./trials.ts";

const cluster = useCluster();
const TRIES_ALL = process.env.BULKHEAD_TRIALS === "all";
const [SAMPLE, BATCH] = [1200, 300];
let controller: Controller;
let envoy: Envoy;

/** No DNS server answers in the sandbox, and each lookup would take half a minute to give up. */
function withRefusingResolver(bootstrap) {
  const type = "type.googleapis.com/envoy.extensions.network.dns_resolver.cares.v3.CaresDnsResolverConfig";
  const resolvers = [{ socket_address: { address: "127.0.0.1", port_value: 53 } }];
  bootstrap.typed_dns_resolver_config = {
    name: "envoy.network.dns_resolver.cares",
    typed_config: { "@type": type, resolvers },
  };
}

beforeAll(async () => {
  await cluster.installGatewayApi();
  const config = {
    enableExternalNameService: true,
    gateway: { gatewayRef: { namespace: "tenant", name: "edge" } },
    ready: { "vanished-wait": "1s" },
  };
  controller = await cluster.controller({ flags: [ALONE], config }).start();
  envoy = await cluster
    .envoy(controller, { flags: ["--drain-time-s", "1"], editBootstrap: withRefusingResolver })
    .start();
  await cluster.backend("tenant/a");
  const passing = listener("TLS", 443, { hostname: "*.stream.test", tls: { mode: "Passthrough" } });
  await cluster.api.apply(
    tlsSecret("tenant/tls", await cluster.certificate("*.test")),
    caSecret("tenant/ca", cluster.ca),
    caConfigMap("tenant/ca", cluster.ca),
    extensionService("tenant/a"),
    gatewayClass("bulkhead"),
    gateway("tenant/edge", {
      listeners: [listener("HTTP", 80), passing, listener("TCP", 9000), listener("UDP", 9000)],
      allowedListeners: { namespaces: { from: "All" } },
    }),
  );
});

useBystander(cluster);

function isRefusedOffline(raw): boolean {
  const { findings } = admit(
    [{ raw: JSON.parse(JSON.stringify(raw)), locate: () => ({ file: "", line: 1, column: 1 }) }],
    "default",
  );
  return findings.some(({ code }) => code.startsWith("APIServer/"));
}

/** What is still wrong with an object's status. One that is not ours has none. */
function complaintsAbout({ kind, metadata, status }): string[] {
  const holders = kind.endsWith("Route")
    ? (status?.parents ?? [])
    : kind === "HTTPProxy" || kind === "ExtensionService"
      ? [status ?? {}]
      : [];
  const unfinished = holders.flatMap(({ conditions = [] }) => {
    const ready = conditions.find(({ type }) => type === "Ready");
    return ready?.observedGeneration === metadata.generation &&
      !/Pending|Unconfirmed|NoDataPlane/.test(ready.reason)
      ? []
      : `Ready is ${ready?.reason}`;
  });
  return [
    ...unfinished,
    ...(JSON.stringify(status ?? {})
      .match(/(RefusedByEnvoy|InternalError|"Failed").{0,300}|"[^"]{0,300}","[^{}]{0,200}RefusedByEnvoy/g)
      ?.slice(0, 1) ?? []),
  ];
}

// Most of those that the API server refuses would show nothing new. This takes many seconds without yielding,
// so it runs before the bystander's requests start, which would otherwise time out in this process.
const worthwhile = everyTrial.filter(
  (trial, index) => index % 7 === 0 || !isRefusedOffline(trial.objects("x")[0]),
);

let named = 0;

async function tryOut(trials: readonly Trial[]): Promise<string[]> {
  const complaints: string[] = [];
  const labels = new Map<object, string>();
  await Promise.all(
    trials.map(async ({ label, objects }) => {
      const [hostile, ...others] = objects(`t${named++}`);
      const refusal = await cluster.api.create(hostile);
      if (Boolean(refusal) !== isRefusedOffline(hostile))
        complaints.push(`${label}: check differs from the API server, which says ${refusal ?? "yes"}`);
      if (refusal) return;
      await cluster.api.apply(...others);
      for (const object of [hostile, ...others])
        if (!object.spec?.ingressClassName) labels.set(object, label);
    }),
  );
  let waiting = [...labels.keys()];
  let open: string[] = [];
  for (const deadline = Date.now() + 45_000; waiting.length > 0 && Date.now() < deadline; ) {
    const reported = await Promise.all(
      waiting.map(async (object) =>
        complaintsAbout(await cluster.api.get(object)).map((text) => `${labels.get(object)}: ${text}`),
      ),
    );
    waiting = waiting.filter((_, index) => reported[index].some((text) => text.includes(": Ready is ")));
    complaints.push(...reported.flat().filter((text) => !text.includes(": Ready is ")));
    open = reported.flat().filter((text) => text.includes(": Ready is "));
  }
  // A request makes Envoy use what it has only stored so far.
  for (const [{ metadata }, label] of labels) {
    const { status, body } = await envoy.request(`http://${metadata.name}.test/x`, {
      maxHeaderSize: 2 ** 20,
    });
    if (status === 0) complaints.push(`${label}: a request got ${body}`);
  }
  await cluster.api.delete(...labels.keys());
  return [...complaints, ...open];
}

test("any value in any field gives a working route or a contained fault", {
  timeout: TRIES_ALL ? 7_200_000 : 600_000,
}, async () => {
  const size = TRIES_ALL ? worthwhile.length : SAMPLE;
  const [chosen] = fc.sample(fc.shuffledSubarray(worthwhile, { minLength: size, maxLength: size }), {
    seed: 3,
    numRuns: 1,
  });
  const complaints: string[] = [];
  for (let start = 0; start < size; start += BATCH) {
    const found = await tryOut(chosen.slice(start, start + BATCH));
    if (TRIES_ALL) console.log([`${start} of ${size}`, ...found].join("\n"));
    complaints.push(...found);
    expect([controller.program.isRunning, envoy.program.isRunning]).toEqual([true, true]);
  }
  expect(complaints).toEqual([]);
  const failures = [
    "bulkhead_envoy_refusals_total",
    "bulkhead_internal_errors_total",
    "contour_status_update_failed_total",
  ];
  expect(await Promise.all(failures.map((name) => controller.metric(name)))).toEqual([0, 0, 0]);
  expect(controller.log).not.toContain("cannot record an Event");
});
