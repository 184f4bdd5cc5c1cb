/* What the leader publishes of its settings, and how the commands find and use that. */
import { expect, test } from "vitest";
import { settingsOf } from "../../src/cli/inspecting.ts";
import { searchFor } from "../../src/cli/installations.ts";
import { publicSettings } from "../../src/config/published.ts";
import { discoverRunning } from "../../src/inspect/installations/discover.ts";
import { ingressClass } from "../cluster/objects.ts";
import { useFiles } from "../support/files.ts";
import { memorySource, published } from "../support/memory-source.ts";

const write = useFiles();

test("no token or path is published, and what is left is a valid configuration", () => {
  const secret = "s3cret";
  const entries = [
    { genericKey: { value: secret } },
    { requestHeaderValueMatch: { value: secret, headers: [{ name: "x-key", exact: secret }] } },
  ];
  const file = {
    kubeconfig: `/${secret}`,
    "accesslog-format-string": `${secret}\n`,
    "json-fields": [`token=${secret}`],
    metrics: { contour: { "server-key-path": `/${secret}`, "server-certificate-path": "/a" } },
    policy: {
      "request-headers": { set: { Authorization: secret }, remove: ["X-User"] },
      "response-headers": { set: { "X-Key": secret } },
    },
    globalExtAuth: {
      extensionService: "auth/server",
      httpSettings: { pathPrefix: `/${secret}` },
      authPolicy: { context: { token: secret } },
    },
    tracing: { extensionService: "a/b", customTags: [{ tagName: "key", literal: secret }] },
    rateLimitService: {
      extensionService: "a/c",
      defaultGlobalRateLimitPolicy: { descriptors: [{ entries }] },
    },
    hosts: { ungranted: "Denied" },
  };
  const shown = publicSettings({ contourKeyFile: `/${secret}`, rootNamespaces: ["edge"] }, file);
  expect(JSON.stringify(shown)).not.toContain(secret);
  expect(settingsOf({}, shown)).toMatchObject({
    routing: {
      rootNamespaces: ["edge"],
      ungrantedHosts: "Denied",
      headers: { request: { set: [{ name: "Authorization", value: "hidden" }], remove: ["X-User"] } },
    },
    envoy: { extensionServices: { authorization: { service: "auth/server" } } },
  });
});

test("the user's flags and file win, and the rest is the controller's", () => {
  const shown = publicSettings(
    {
      ingressClassName: ["edge"],
      defaultClasses: true,
      rootNamespaces: ["edge"],
      gatewayControllerName: "a.test/b",
    },
    { hosts: { ungranted: "Denied" } },
  );
  expect(settingsOf({ ingressClassName: ["mine"], watchNamespaces: ["shop"] }, shown)).toMatchObject({
    routing: { ingressClasses: ["mine"], rootNamespaces: ["edge"], ungrantedHosts: "Denied" },
    kubernetes: { watchNamespaces: ["shop"] },
    gateway: { controllerName: "a.test/b" },
  });
  expect(
    settingsOf({ configPath: write("a.yaml", "gateway: {controllerName: c.test/d}") }, shown),
  ).toMatchObject({
    routing: { ingressClasses: ["edge", "", "contour", "bulkhead"], ungrantedHosts: "Shared" },
    gateway: { controllerName: "c.test/d" },
  });
});

async function found(objects, flags = {}, mayRead?) {
  const { installations, notes } = await discoverRunning(memorySource(objects, mayRead), searchFor(flags));
  return [...installations.map(({ name }) => name), ...notes];
}

const two = [...published("a/one"), ...published("b/two")];

test("every installation is found, and flags choose among them", async () => {
  expect(await found(two)).toEqual(["a/one", "b/two"]);
  expect(await found(two, { controllerNamespace: "b" })).toEqual(["b/two"]);
  expect(await found(two, { installation: "a/one" })).toEqual(["a/one"]);
  await expect(found(two, { installation: "a/three" })).rejects.toThrow("a/three-settings does not exist");
});

test("once an IngressClass names an installation, a team's own ConfigMap is not believed", async () => {
  const named = ingressClass("one", "bulkhead.dev/ingress-controller", {
    "bulkhead.dev/installation": "a/one",
  });
  expect(await found([...two, named])).toEqual([
    "a/one",
    expect.stringContaining("ignored the settings of b/two"),
  ]);
});

test("the settings of a stopped installation count only if none runs", async () => {
  const stopped = published("c/old", { lease: { holderIdentity: null } });
  expect(await found([...published("a/one"), ...stopped])).toEqual([
    "a/one",
    expect.stringContaining("left out"),
  ]);
  expect(await found(stopped)).toEqual(["c/old", expect.stringContaining("its last settings apply")]);
});

test("settings that cannot be learnt say why", async () => {
  const [configMap] = published("a/one");
  const withFile = (text: string) => [{ ...configMap, data: { ...configMap.data, "config.json": text } }];
  expect([
    ...(await found([])),
    ...(await found(two, {}, () => false)),
    ...(await found(withFile("{"))),
    ...(await found(withFile('{"newKey": 1}'))),
  ]).toEqual(
    ["no leader has published", "you may not list ConfigMaps", "is damaged", "is from release 1.2.3"].map(
      (why) => expect.stringMatching(`^could not learn the controller's settings.*${why}`),
    ),
  );
});
