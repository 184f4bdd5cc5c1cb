import { defineConfig } from "vitest/config";

/** The tests that need no cluster run first, on every core. */
const OFFLINE = { fileParallelism: true, maxWorkers: "100%", sequence: { groupOrder: 0 } };

/** One file at a time: each has a whole cluster, on the same ports. */
function onCluster(name: string) {
  const test = {
    name,
    include: [`test/${name}/**/*.test.ts`],
    fileParallelism: false,
    sequence: { groupOrder: 1 },
  };
  return { extends: true as const, test };
}

export default defineConfig({
  test: {
    testTimeout: 240_000,
    hookTimeout: 240_000,
    // These waits only bound a failure. No test asserts how long something takes.
    expect: { poll: { timeout: 30_000, interval: 50 } },
    projects: [
      { extends: true, test: { ...OFFLINE, name: "unit", include: ["{src,scripts}/**/*.test.ts"] } },
      { extends: true, test: { ...OFFLINE, name: "cases", include: ["test/cases/**/*.test.ts"] } },
      ...[
        "e2e",
        "features",
        "policies",
        "gateway",
        "ingress-nginx",
        "inspect",
        "survival",
        "tenancy",
        "protocols",
        "scale",
        "clients",
        "neighbours",
        "deploy",
        "node",
      ].map(onCluster),
    ],
  },
});
