/* Replays what the real ingress-nginx answered, and our own rows for each annotation, on real Envoys. */
import { afterAll, describe, expect, test, vi } from "vitest";
import { useCluster } from "../support/stage.ts";
import { DIFFERENCES } from "./differences.ts";
import { mismatchesOf, type Result, replay } from "./replay.ts";
import { SETTINGS } from "./rows/custom-headers.ts";
import { chosen, expectScenario, loadRows, RECORDED, useScenarios } from "./stage.ts";

vi.setConfig({ maxConcurrency: 8 });

const [recorded, rows] = [chosen(RECORDED), chosen(await loadRows())];
const cluster = useCluster();
const stage = useScenarios(cluster, [...recorded, ...rows], {
  ingressNginx: {
    classes: ["nginx"],
    allowSnippets: true,
    configMap: rows.some(({ name }) => name === SETTINGS.namespace) ? SETTINGS : undefined,
  },
  tracing: { extensionService: "observability/traces" },
  accessLogService: { extensionService: "observability/logs" },
});

function unexplained(scenario: string, { request, got, mismatches }: Result): readonly string[] {
  const difference = DIFFERENCES.find((one) => one.scenario === scenario && one.url === request.url);
  const isServed = request.answer.status >= 400 && Number(got.status) < 400;
  if (!difference || isServed) return mismatches;
  return mismatches.length === 0
    ? ["is no longer a difference"]
    : mismatchesOf({ ...request.answer, ...difference.ours }, got);
}

const results: Result[] = [];
afterAll(() => {
  const equal = results.filter(({ mismatches }) => mismatches.length === 0);
  console.log(`${equal.length} of ${results.length} recorded answers are equal`);
});

describe.concurrent("scenarios", () => {
  test.for(recorded)("$name: as recorded", async (scenario) => {
    const own = await replay(scenario, stage.envoys[0], stage.places[scenario.name]);
    results.push(...own);
    const failures = own.flatMap((result, index) =>
      unexplained(scenario.name, result).map((text) => `request ${index}, ${result.request.url}: ${text}`),
    );
    expect(failures).toEqual([]);
  });

  test.for(rows)("$name: $what", (scenario) => expectScenario(scenario, stage));
});
