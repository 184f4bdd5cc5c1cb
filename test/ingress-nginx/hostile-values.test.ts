/* Real Envoys get a few hostile values for each annotation. test/cases has more, without Envoy. */
import pLimit from "p-limit";
import { expect, test } from "vitest";
import { useCluster } from "../support/stage.ts";
import { describeCase, type HostileCase, hostileCases, INJECTED, SECRET_HEADER } from "./hostile-values.ts";
import { ECHO } from "./pods.ts";
import { loadRows, RECORDED, useScenarios } from "./stage.ts";

const SECRET = "swordfish";
const cases = hostileCases([...RECORDED, ...(await loadRows())], Number(process.env.BULKHEAD_VALUES ?? 4));
const scenarios = [...new Set(cases.map(({ scenario }) => scenario))].map((scenario) => ({
  ...scenario,
  ingresses: cases.filter((one) => one.scenario === scenario).flatMap(({ ingresses }) => ingresses(true)),
}));
const cluster = useCluster();
const stage = useScenarios(cluster, scenarios, { ingressNginx: { classes: ["nginx"], allowSnippets: true } });

function leaksIn(headers: object): string[] {
  return Object.entries(headers).flatMap(([name, value]) =>
    name === INJECTED || (![SECRET_HEADER, ECHO].includes(name) && String(value).includes(SECRET))
      ? name
      : [],
  );
}

test("no value is refused by Envoy, crashes it, becomes a header or reads one", async () => {
  const limit = pLimit(8);
  for (const envoy of stage.envoys) {
    const faultsOf = async (hostile: HostileCase, url: string, method: string): Promise<string[]> => {
      const { headers, status } = await envoy.request(url, {
        method,
        headers: { [SECRET_HEADER]: SECRET, origin: "https://a.test" },
      });
      const faults = [...leaksIn(headers), ...(status === 0 && url.startsWith("http:") ? ["no answer"] : [])];
      return faults.map((fault) => `${describeCase(hostile)}: ${fault}`);
    };
    const faults = await Promise.all(
      cases.flatMap((hostile) => [
        limit(() => faultsOf(hostile, `http://${hostile.host}/a?b=1`, "GET")),
        limit(() => faultsOf(hostile, `https://${hostile.host}/`, "OPTIONS")),
      ]),
    );
    expect(faults.flat()).toEqual([]);
    expect(await envoy.stat("update_rejected$")).toBe(0);
    expect(await envoy.stat("lua.*errors$")).toBe(0);
  }
  const seen = Object.values(stage.places).flatMap((place) => Object.values(place.seen).flat());
  expect(seen.length).toBeGreaterThan(cases.length);
  expect(seen.filter((request) => leaksIn(request).length > 0)).toEqual([]);
  const events = await cluster.api.list("/api/v1/events");
  expect(
    events.filter(({ reason }) => /Rejected|InternalError/.test(reason)).map(({ message }) => message),
  ).toEqual([]);
}, 300_000);
