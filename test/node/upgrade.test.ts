/* From the previous release's own chart and image to this one's, and back. */
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { CHART, IMAGES, PREVIOUS_RELEASE, previousCheckout } from "./layout.ts";
import { gatewayObjects, gatewayTarget, probe, site, siteTarget, startApp } from "./support/apps.ts";
import {
  api,
  eventually,
  FOLDER,
  helm,
  helmAsIn,
  NAMESPACE,
  podsOf,
  untilReady,
  untilRolledOut,
  useNode,
} from "./support/cluster.ts";
import { type Target, underLoad } from "./support/load.ts";

vi.setConfig({ testTimeout: 600_000 });
useNode();
beforeAll(startApp);

const MANUAL = "docs/platform-teams/upgrading.md";
const FLAGS = [`--namespace=${NAMESPACE}`, "--wait"];
const IMAGE = `--set=image.repository=${IMAGES.repository}`;
const DEPLOYMENTS = [
  [NAMESPACE, "edge-controller"],
  [NAMESPACE, "edge-envoy"],
  ["web", "gateway-team"],
] as const;
const FALL_BACK = { annotations: { "bulkhead.dev/on-invalid": "FallBack" } };

let targets: Target[];
let stored: object;

/** The certificates, and the Fall Back record of the HTTPProxy `kept`. */
async function storedState() {
  const secrets = await api.list(`/api/v1/namespaces/${NAMESPACE}/secrets`);
  const { uid } = (await api.get(site("kept"))).metadata;
  const record = { namespace: NAMESPACE, name: `bulkhead-last-valid-${uid}` };
  return {
    certificates: secrets
      .filter(({ data }) => data?.["tls.crt"])
      .map(({ metadata, data }) => [metadata.name, data["tls.crt"]]),
    record: (await api.get({ apiVersion: "v1", kind: "ConfigMap", metadata: record })).data,
  };
}

/** Its edit names a Service that does not exist, so only its record can make it serve. */
async function deployAndBreak(name: string): Promise<Target> {
  await api.apply(site(name, "app", FALL_BACK));
  await untilReady(site(name));
  const invalid = site(name, "missing", FALL_BACK);
  await api.apply(invalid);
  await untilReady(invalid, "False/Blocked");
  return siteTarget(name);
}

/** Waits until every Pod runs the previous release's image, or none does. */
async function untilAllRun(isPrevious: boolean): Promise<void> {
  for (const [namespace, name] of DEPLOYMENTS) {
    await eventually(async () => {
      const images = (await podsOf(namespace, name)).flatMap(({ spec }) =>
        spec.containers.map(({ image }) => image),
      );
      const ours = images.filter((image) => image.startsWith(IMAGES.repository));
      expect(new Set(ours.map((image) => image.endsWith(PREVIOUS_RELEASE))), name).toEqual(
        new Set([isPrevious]),
      );
    });
    await untilRolledOut(namespace, name);
  }
}

test("the previous release serves an HTTPProxy from its Fall Back record, and a Gateway", async () => {
  const chart = join(previousCheckout(FOLDER), CHART);
  await helm(
    "install",
    "edge",
    chart,
    ...FLAGS,
    "--create-namespace",
    IMAGE,
    `--set=image.tag=${PREVIOUS_RELEASE}`,
  );
  await api.apply(...gatewayObjects("team", { replicas: 1 }));
  const kept = await deployAndBreak("kept");
  await untilAllRun(true);
  targets = [kept, await eventually(() => gatewayTarget("team"))];
  // That release's Ready does not wait for a Gateway's Service.
  for (const target of targets) await eventually(async () => expect(await probe(target)).toEqual([200, 200]));
  stored = await storedState();
  expect(stored).toMatchObject({
    certificates: expect.arrayContaining([["envoycert-edge", expect.any(String)]]),
  });
});

test("`helm upgrade` keeps its records and certificates", async () => {
  await underLoad("upgrade", targets, async () => {
    await helmAsIn(MANUAL, "upgrade", "--set=image.tag=");
    await untilAllRun(false);
    expect(await probe(await deployAndBreak("newer"))).toEqual([200, 200]);
  });
  expect(await storedState()).toEqual(stored);
});

test("`helm rollback` keeps them too, and reads the records that this release wrote", async () => {
  await underLoad("roll back", [...targets, await siteTarget("newer")], async () => {
    await helmAsIn(MANUAL, "rollback");
    await untilAllRun(true);
    await api.apply(site("later"));
    await untilReady(site("later"));
    expect(await probe(await siteTarget("later"))).toEqual([200, 200]);
  });
  expect(await storedState()).toEqual(stored);
});
