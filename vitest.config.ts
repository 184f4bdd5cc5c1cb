import { defineConfig } from "vitest/config";

/** The tests that need no cluster run first, on every core. */
const OFFLINE = { fileParallelism: true, maxWorkers: "100%", sequence: { groupOrder: 0 } };

/** These replace a module, or check which ones are loaded, so each needs a process of its own. */
const ISOLATED = ["src/kube/informer.test.ts", "test/cases/{admission,incremental,shared-hosts}.test.ts"];

/** The files share their worker's modules, since loading the code takes longer than most of their tests. */
function sharingModules(name: string, files: string) {
  const test = { ...OFFLINE, name, include: [files], exclude: ISOLATED, isolate: false };
  return { extends: true as const, test };
}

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
      sharingModules("unit", "{src,scripts}/**/*.test.ts"),
      sharingModules("cases", "test/cases/**/*.test.ts"),
      { extends: true, test: { ...OFFLINE, name: "isolated", include: ISOLATED } },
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
