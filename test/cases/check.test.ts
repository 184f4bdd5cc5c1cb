import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { paintFor } from "../../src/inspect/terminal.ts";
import { BULKHEAD, bulkhead } from "../cluster/bulkhead.ts";
import {
  gateway,
  gatewayClass,
  gatewayObject,
  httpRoute,
  listener,
  parent,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  child,
  delegation,
  httpProxy,
  include,
  ingress,
  ingressPath,
  labelledNamespace,
  root,
  route,
  service,
  site,
} from "../cluster/objects.ts";
import { badRegexBeside } from "../support/bad-regex.ts";
import { asYaml, briefly, check, useFiles } from "../support/files.ts";

const write = useFiles();
const findingsOf = (objects: object[], strict = false) => briefly(check(asYaml(...objects), { strict }));

test("a problem has its place, object, field, cost and suggestion", () => {
  const text = asYaml(
    root("web/site", "site.test", { routes: [route("/shop", "shpo")] }),
    service("web/shop"),
  );
  expect(check(text, { strict: true })).toEqual([
    {
      file: "in.yaml",
      line: 14,
      column: 11,
      severity: "error",
      code: "ServiceError/ServiceUnresolvedReference",
      object: "HTTPProxy web/site",
      field: "spec.routes[0].services[0].name",
      message: 'Service "web/shpo" does not exist; create it or fix the name',
      cost: "requests for site.test (prefix /shop) get 503",
      suggestion: "did you mean shop?",
    },
  ]);
});

test.for([
  [{ timeoutPolicy: { respones: "1s" } }, "did you mean response?"],
  [{ replacePrefix: [] }, "it belongs under pathRewritePolicy"],
  [{ includes: [] }, "it belongs one level up"],
  [{ retryPolicy: { retryOn: ["gateway_error"] } }, "did you mean gateway-error?"],
  [{ permitInsecure: "true" }, "remove its quotes"],
])("what the API server would prune or refuse is an error with a suggestion: %j", ([fields, suggestion]) => {
  const findings = check(
    asYaml(service("web/a"), root("web/site", "site.test", { routes: [route("/", "a", fields)] })),
  );
  expect(findings).toMatchObject([
    { severity: "error", code: expect.stringMatching(/^APIServer/), suggestion },
  ]);
});

test.for(Object.keys(badRegexBeside("/")))("%s: a held route's cost leaves out what outranks it", (api) => {
  const costBeside = (prefix) =>
    check(asYaml(gateway("a/g"), badRegexBeside(prefix)[api])).find(({ severity }) => severity === "error")
      .cost;
  expect(costBeside("/")).toMatch(
    new RegExp(
      `^it gets no requests: those for .*\\(prefix /\\) go to spec.* of ${api} a/held, which ranks higher$`,
    ),
  );
  expect(costBeside("/ok")).toMatch(/^requests for .*\(prefix \/\) get 50[03], unless they match \w+ \/ok$/);
});

const named = { service: { name: "a", port: { name: "web" } } };

test.for(
  Object.entries({
    "a Service": [root("web/site", "site.test", { routes: [route("/", "a")] })],
    "a named port": [ingress("web/site", "site.test", [{ ...ingressPath("/", "a"), backend: named }])],
    "a delegated Secret": [
      service("web/a"),
      root("web/site", "site.test", { tls: { secretName: "certs/tls" }, routes: [route("/", "a")] }),
    ],
    "what access controls refer to": [
      service("web/a"),
      site(
        "web/site",
        "site.test",
        {
          tls: { secretName: "tls" },
          authorization: { extensionRef: { name: "auth" } },
          jwtProviders: [{ name: "p", localJWKS: { secretName: "keys", key: "k" } }],
        },
        [route("/", "a")],
      ),
    ],
    "an include": [root("web/site", "site.test", { includes: [include("/blog", "blog/blog")] })],
    "a parent": [service("web/a"), child("web/app", ["edge/site"], { routes: [route("/", "a")] })],
    "a root": [service("web/a"), httpProxy("web/app", { routes: [route("/", "a")] })],
    "a Gateway": [service("web/a"), httpRoute("web/app", "edge/g", "app.test", [rule("/", "a")])],
    "a ListenerSet": [
      service("web/a"),
      gatewayObject("HTTPRoute", "web/app", {
        parentRefs: [parent("edge/s", { kind: "ListenerSet" })],
        rules: [rule("/", "a")],
      }),
    ],
    "a class": [gateway("edge/g")],
    "a Namespace's labels": [
      service("web/a"),
      root("edge/site", "site.test", {
        allowChildren: [{ namespaceSelector: { matchLabels: { tier: "web" } } }],
      }),
      child("web/app", ["edge/site"], { routes: [route("/", "a")] }),
    ],
  }),
)("%s outside the files is a warning, and an error under --strict", ([, objects]) => {
  expect(new Set(findingsOf(objects).map((line) => line.split(" ", 2).join(" ")))).toEqual(
    new Set(["warning NotInFiles"]),
  );
  expect(findingsOf(objects, true).join()).toContain("error");
});

test("what is among the files is checked against an object even without --strict", () => {
  const tls = { secretName: "certs/tls" };
  expect(
    findingsOf([
      service("web/a", 81),
      delegation("certs/tls", ["other"]),
      root("web/site", "site.test", { tls, routes: [route("/", "a")] }),
    ]),
  ).toEqual([
    "error DelegationNotPermitted spec.virtualhost.tls.secretName",
    "warning NotInFiles spec.virtualhost.tls.secretName",
    "error ServiceUnresolvedReference spec.routes[0].services[0].port",
  ]);
  const picky = listener("HTTP", 80, {
    allowedRoutes: { namespaces: { from: "Selector", selector: { matchLabels: { tier: "web" } } } },
  });
  expect(
    findingsOf([
      gatewayClass("bulkhead"),
      gateway("edge/g", { listeners: [picky] }),
      labelledNamespace("web", {}),
      service("web/a"),
      httpRoute("web/app", "edge/g", "app.test", [rule("/", "a")]),
    ]),
  ).toEqual(["error NotAllowedByListeners spec.parentRefs[0]"]);
});

test("a missing Gateway hides no fault of its routes, and makes up no conflict between its listeners", () => {
  const on = (sectionName, rules) =>
    gatewayObject("HTTPRoute", `web/${sectionName}`, {
      parentRefs: [parent("edge/g", { sectionName })],
      rules,
    });
  const broken = rule("/", "a", { matches: [{ path: { type: "RegularExpression", value: "(" } }] });
  expect(
    findingsOf([service("web/a"), on("http", [rule("/", "a")]), on("https", [rule("/", "a"), broken])]),
  ).toEqual([
    "warning NotInFiles spec.parentRefs[0]",
    "warning NotInFiles spec.parentRefs[0]",
    "error UnsupportedValue spec.rules[1].matches[0].path.value",
  ]);
});

test("a child without its root is still checked in full", () => {
  const findings = check(
    asYaml(service("web/a"), httpProxy("web/app", { routes: [route("no-slash", "a")] })),
  );
  expect(findings).toMatchObject([
    { code: "Outside/NotInFiles" },
    { severity: "error", cost: "under a root, this route answers 503" },
  ]);
});

test("an object of another class gets a warning", () => {
  expect(
    findingsOf([root("web/site", "site.test", { ingressClassName: "nginx", routes: [route("/", "a")] })]),
  ).toEqual(["warning OtherClass"]);
});

const good = write(
  "good.yaml",
  asYaml(
    service("web/a"),
    root("web/site", "site.test", { routes: [route("/", "a", { timeoutPolicy: { response: "1h" } })] }),
  ),
);
const bad = write(
  "bad, 100%.yaml",
  asYaml(
    service("web/a"),
    root("web/site", "site.test", { routes: [route("/", "a", { "x\n::error::\x1b[2J": 1 })] }),
  ),
);

test("the exit code distinguishes errors from a failure to run", async () => {
  const codeOf = async (...args: string[]) => (await bulkhead("check", ...args)).code;
  expect([await codeOf(good), await codeOf("--help"), await codeOf(bad)]).toEqual([0, 0, 1]);
  for (const args of [
    [],
    ["nowhere.yaml"],
    [good, "--wrong"],
    [good, "-o", "xml"],
    [good, "-c", "nowhere"],
    ["--cluster", "--kubeconfig=nowhere"],
  ])
    expect(await codeOf(...args), args.join(" ")).toBe(2);
});

test("the administrator's limits apply, and --namespace is the default for standard input", () => {
  const config = write("config.yaml", "limits: {timeouts: {response: {max: 1m}}}");
  const input = asYaml(
    {
      ...root("x/site", "site.test", { routes: [route("/", "a", { timeoutPolicy: { response: "1h" } })] }),
      metadata: { name: "site" },
    },
    service("web/a"),
  );
  const { stdout, stderr } = spawnSync(
    process.execPath,
    [BULKHEAD, "check", "-", "-n", "web", "-c", config, "-o", "json"],
    { input, encoding: "utf8" },
  );
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toMatchObject({
    objects: 2,
    errors: 0,
    warnings: 1,
    findings: [{ file: "<stdin>", object: "HTTPProxy web/site", code: "LimitError/ValueClamped" }],
  });
});

test("users' text stays text on a terminal and in GitHub's commands", async () => {
  const [text, github] = [await bulkhead("check", bad), await bulkhead("check", bad, "-o", "github")];
  expect(text.stdout).toContain("spec.routes[0].x\\u000a::error::\\u001b[2J: is not a known field");
  expect(github.stdout.split("\n")).toEqual([
    expect.stringMatching(
      /^::error file=\S+bad%2C 100%25\.yaml,line=\d+,col=\d+,title=APIServer\/UnknownField::HTTPProxy web\/site.*%0Acost: /,
    ),
    "2 objects: 1 error, 0 warnings",
    "",
  ]);
});

test("colour follows the terminal and NO_COLOR", () => {
  const isColoured = (isTTY, env) => paintFor({ isTTY }, env)("red", "a") !== "a";
  expect([isColoured(true, {}), isColoured(false, { FORCE_COLOR: "1" })]).toEqual([true, true]);
  expect([
    isColoured(false, {}),
    isColoured(true, { NO_COLOR: "1" }),
    isColoured(true, { TERM: "dumb" }),
  ]).toEqual([false, false, false]);
});
