import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // One file at a time: each end-to-end file has a whole cluster, on the same ports.
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // These waits only bound a failure. No test asserts how long something takes.
    expect: { poll: { timeout: 30_000, interval: 50 } },
    projects: [
      { extends: true, test: { name: "unit", include: ["{src,scripts}/**/*.test.ts"] } },
      { extends: true, test: { name: "cases", include: ["test/cases/**/*.test.ts"] } },
      { extends: true, test: { name: "e2e", include: ["test/e2e/**/*.test.ts"] } },
      { extends: true, test: { name: "features", include: ["test/features/**/*.test.ts"] } },
      { extends: true, test: { name: "gateway", include: ["test/gateway/**/*.test.ts"] } },
      { extends: true, test: { name: "inspect", include: ["test/inspect/**/*.test.ts"] } },
      { extends: true, test: { name: "survival", include: ["test/survival/**/*.test.ts"] } },
      { extends: true, test: { name: "tenancy", include: ["test/tenancy/**/*.test.ts"] } },
      { extends: true, test: { name: "deploy", include: ["test/deploy/**/*.test.ts"] } },
    ],
  },
});
