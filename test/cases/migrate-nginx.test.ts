/* `migrate` of Ingresses that were written for ingress-nginx, to HTTPProxies and to Gateway API. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { readText } from "../../src/inspect/manifests/index.ts";
import { migrate } from "../../src/inspect/migrate/index.ts";
import { bulkhead } from "../cluster/bulkhead.ts";
import { ingress, ingressPath, routePolicy } from "../cluster/objects.ts";
import { ingressObject, nginxIngress } from "../ingress-nginx/scenario.ts";
import { asYaml, check, explainer, useFiles } from "../support/files.ts";

const write = useFiles();
const nginx = (name: string, options = {}, host = "a.test") =>
  ingressObject(nginxIngress(name, host, options), "shop");

function migrated(to: "httpproxy" | "gateway-api", ...objects: object[]) {
  const { yaml, findings } = migrate(readText(asYaml(...objects), "in.yaml"), undefined, { to });
  const made = readText(yaml, "out.yaml").manifests.map(({ raw }) => raw);
  const messages = (wanted: string) =>
    findings.flatMap(({ severity, message }) => (severity === wanted ? message : []));
  return { yaml, made, errors: messages("error"), warnings: messages("warning") };
}

/** Each is the Service or the status. */
function answersOf(yaml: string, urls: readonly string[], settings = defaultSettings) {
  const explain = explainer(yaml, settings);
  const brief = (url: string) =>
    explain(url)
      .answers.map(({ backend, status }) => (backend ? backend.service : status))
      .join();
  return Object.fromEntries(urls.map((url) => [url, brief(url)]));
}

const CANARY = nginx("canary", {
  annotations: { canary: "true", "canary-weight": "10" },
  paths: { "/": "next" },
});
const MTLS = nginx("app", {
  annotations: { "auth-tls-secret": "shop/ca", "auth-tls-verify-client": "on" },
  tls: "tls",
});

describe("to HTTPProxies", () => {
  test("a canary takes nothing from its production route, and that is an error", () => {
    const { yaml, errors } = migrated("httpproxy", CANARY, nginx("production"));
    expect(answersOf(yaml, ["http://a.test/"])).toEqual({ "http://a.test/": "web" });
    expect(errors).toEqual([expect.stringContaining("is a canary")]);
  });

  test("a host with client certificates serves nobody, and that is an error", () => {
    const { yaml, errors } = migrated("httpproxy", MTLS, nginx("other", { paths: { "/other": "web" } }));
    expect(
      Object.values(answersOf(yaml, ["http://a.test/", "https://a.test/", "https://a.test/other"])),
    ).toEqual(["301", "503", "503"]);
    expect(errors.join()).toContain("answers 503");
  });

  test("the class goes, plain HTTP is still redirected, and a path still ends at a segment", () => {
    const open = nginx("open", { annotations: { "ssl-redirect": "false" }, paths: { "/open": "open" } });
    const { yaml, errors, warnings } = migrated(
      "httpproxy",
      nginx("app", { tls: "tls", paths: { "/app": "web" } }),
      open,
    );
    const expected = {
      "http://a.test/app": "301",
      "https://a.test/app/x": "web",
      "https://a.test/apple": "404",
      "http://a.test/open": "open",
    };
    expect(answersOf(yaml, Object.keys(expected))).toEqual(expected);
    expect([errors, warnings.join()]).toEqual([[], expect.stringContaining("loses its class nginx")]);
  });

  test("a rewrite that is lost is an error", () => {
    expect(
      migrated("httpproxy", nginx("app", { annotations: { "rewrite-target": "/x" } })).errors,
    ).toHaveLength(1);
  });

  test("an Ingress that a RoutePolicy protects answers 503", () => {
    const policy = routePolicy("shop/staff", ["Ingress/app"], { basicAuth: { secretName: "users" } });
    const { yaml, errors } = migrated("httpproxy", nginx("app"), policy);
    expect(answersOf(yaml, ["http://a.test/"])).toEqual({ "http://a.test/": "503" });
    expect(errors.join()).toContain("RoutePolicy staff");
  });
});

describe("to Gateway API", () => {
  const rulesIn = (made) => made.flatMap(({ spec }) => spec.rules ?? []);

  test("random Ingresses and their HTTPRoutes give every request the same answer, or there is an error", () => {
    const one = fc.constantFrom;
    const parts = fc.record({
      namespace: one("a", "b"),
      host: one("one.test", "two.test", "*.test"),
      paths: fc.dictionary(one("/", "/x", "/x/", "=/x", "=/x/", "/x/y", "/xy"), one("s", "t", "u"), {
        minKeys: 1,
        maxKeys: 3,
      }),
      tls: one(undefined, "tls"),
      annotations: one(
        {},
        {},
        { "ssl-redirect": "false" },
        { "use-regex": "true" },
        { "auth-type": "digest" },
        { "app-root": "/x" },
      ),
    });
    const urls = ["one", "two", "other", "too.deep"].flatMap((host) =>
      ["/", "/x", "/x/", "/xy", "/X/y", "/x/y/z", "/y"].map((end) => `http://${host}.test${end}`),
    );
    const routing = {
      ...defaultSettings.routing,
      ingressNginx: { ...defaultSettings.routing.ingressNginx, classes: ["nginx"] },
    };
    const settings = {
      ...defaultSettings,
      routing,
      envoy: { ...defaultSettings.envoy, servesIngressNginx: true },
    };
    let compared = 0;
    fc.assert(
      fc.property(fc.array(parts, { minLength: 1, maxLength: 4 }), (all) => {
        const ingresses = all.map(({ host, ...options }, index) =>
          ingressObject(nginxIngress(`i${index}`, host, options), "a"),
        );
        const { yaml, errors } = migrated("gateway-api", ...ingresses);
        if (errors.some((message) => !message.includes("digest"))) return;
        compared++;
        const secure = all.flatMap(({ host, tls }) =>
          tls ? urls.filter((url) => url.includes(`//${host}`)) : [],
        );
        const asked = [...urls, ...secure.map((url) => url.replace("http", "https"))];
        const before = JSON.stringify(answersOf(asYaml(...ingresses), asked, settings)).replaceAll(
          "503",
          "500",
        );
        expect(answersOf(yaml, asked)).toEqual(JSON.parse(before));
      }),
      { seed: 7, numRuns: 60 },
    );
    expect(compared).toBeGreaterThan(30);
  });

  test("a rule names its access controls, and any RoutePolicy of the Ingress, so a missing one closes it", () => {
    const annotations = { "auth-type": "basic", "auth-secret": "users", "auth-realm": "Staff" };
    const own = routePolicy("shop/app", ["Ingress/app"], { apiKeyAuth: { secretName: "keys" } });
    const { made, errors } = migrated("gateway-api", nginx("app", { annotations }), own);
    expect(errors).toEqual([]);
    expect(made.filter(({ kind }) => kind === "RoutePolicy")).toMatchObject([
      { metadata: { name: "app-2" }, spec: { basicAuth: { secretName: "users", realm: "Staff" } } },
    ]);
    expect(rulesIn(made)[0].filters.map(({ extensionRef }) => extensionRef.name)).toEqual(["app-2", "app"]);
  });

  test("a host with client certificates gets no backend", () => {
    const { made, errors } = migrated("gateway-api", MTLS);
    expect(rulesIn(made).filter(({ backendRefs }) => backendRefs)).toEqual([]);
    expect(errors).not.toEqual([]);
  });

  test("paths that would change places are an error", () => {
    const paths = [ingressPath("/a", "s", "ImplementationSpecific"), ingressPath("/a/b", "t")];
    expect(migrated("gateway-api", ingress("shop/app", "a.test", paths)).errors).toEqual([
      expect.stringContaining("loses requests such as /a/b"),
    ]);
  });

  test("each class gets a Gateway of its own", () => {
    const inner = nginx("inner", { spec: { ingressClassName: "nginx-internal" } }, "inner.test");
    const { made } = migrated("gateway-api", nginx("app"), inner);
    const parents = made.flatMap(({ spec }) =>
      spec.parentRefs ? [[spec.hostnames[0], spec.parentRefs[0].name]] : [],
    );
    expect(Object.fromEntries(parents)).toEqual({ "a.test": "nginx", "inner.test": "nginx-internal" });
  });

  test("more hosts and paths than one object takes are spread over several, which are valid", () => {
    const paths = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`/p${index}`, `s${index}`]));
    const many = Array.from({ length: 70 }, (_, index) =>
      nginx(
        "app",
        { tls: "tls", namespace: `team${index}`, ...(index === 9 && { paths }) },
        `h${index}.test`,
      ),
    );
    const { yaml, made, errors } = migrated("gateway-api", ...many);
    expect([errors, check(yaml).filter(({ severity }) => severity === "error")]).toEqual([[], []]);
    expect(made.filter(({ kind }) => kind === "ListenerSet")).toHaveLength(1);
    expect(
      Object.values(answersOf(yaml, ["https://h0.test/", "https://h9.test/p0", "https://h9.test/p19"])),
    ).toEqual(["web", "s0", "s19"]);
  });

  test("the command exits with 0 if all is carried over, and otherwise with 1 and the rest", async () => {
    const run = (name: string, object: object) =>
      bulkhead("migrate", "--to=gateway-api", "--gateway=edge/public", write(name, asYaml(object)));
    const [plain, lossy] = await Promise.all([
      run("plain.yaml", nginx("app", { tls: "tls" })),
      run("lossy.yaml", nginx("app", { annotations: { "enable-modsecurity": "true" } })),
    ]);
    expect(plain).toMatchObject({ code: 0, stdout: expect.stringContaining("kind: ReferenceGrant") });
    expect(lossy).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("kind: HTTPRoute"),
      stderr: expect.stringContaining("enable-modsecurity"),
    });
  });
});
