/* What an Ingress's `tls`, `defaultBackend` and paths mean, as the encoded route tables have it. */
import { describe, expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { describeProblem } from "../../src/model/index.ts";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import {
  delegation,
  hostGrant,
  ingress,
  ingressPath,
  root,
  route,
  service,
  tlsSecret,
} from "../cluster/objects.ts";
import { asYaml, explainer } from "../support/files.ts";
import { since } from "../support/grant-worlds.ts";
import { Offline } from "../support/offline.ts";

const ca = await createCa("ca");
const pair = await issueCertificate(ca, { dnsNames: ["a.test", "*.b.test"] });
const base = ["web", "other"].flatMap((namespace) => [
  tlsSecret(`${namespace}/tls`, pair),
  tlsSecret(`${namespace}/second`, pair),
  ...["app", "rest", "solver"].map((name) => service(`${namespace}/${name}`)),
]);
const defaultBackend = ingressPath("/", "rest").backend;
const tls = (...hosts) => [{ hosts, secretName: "tls" }];
const withoutRules = (key, spec) => ingress(key, undefined, [], { rules: undefined, ...spec });
const CHALLENGE = "/.well-known/acme-challenge/token";
const solver = (host) =>
  ingress("web/solver", host, [ingressPath(CHALLENGE, "solver", "ImplementationSpecific")]);

function expectAnswers(objects, expected, settings = defaultSettings) {
  const explain = explainer(asYaml(...base, ...objects), settings);
  const answerTo = (url) => {
    const [{ backend, status } = {}] = explain(url).answers;
    return backend ? `${backend.namespace}/${backend.service}` : (status ?? 0);
  };
  expect(Object.fromEntries(Object.keys(expected).map((url) => [url, answerTo(url)]))).toEqual(expected);
}

function problemsOf(key, objects) {
  const { problems } = new Offline([...base, ...objects]).pipeline.reports.ingresses.get(key);
  return problems.map(describeProblem);
}

describe("a default backend", () => {
  test("serves the hosts in tls on both schemes, with or without a solver on them", () => {
    const app = withoutRules("web/app", { defaultBackend, tls: tls("a.test") });
    const answers = {
      "https://a.test/": "web/rest",
      "http://a.test/": "web/rest",
      "http://z.test/": "web/rest",
    };
    expectAnswers([app], answers);
    expectAnswers([app, solver("a.test")], { ...answers, [`http://a.test${CHALLENGE}`]: "web/solver" });
    expect(problemsOf("web/app", [app, solver("a.test")])).toEqual([]);
  });

  test("takes what no rule of its own hosts has, and nothing on other hosts", () => {
    const rules = [{ host: "a.test", http: { paths: [ingressPath("/app", "app")] } }, { host: "bare.test" }];
    const objects = [
      since(2020, ingress("other/app", "c.test", [ingressPath("/app", "app")], { defaultBackend })),
      since(2024, withoutRules("web/app", { defaultBackend, rules })),
      ingress("web/plain", "d.test", [ingressPath("/app", "app")]),
    ];
    expectAnswers(objects, {
      "http://a.test/app": "web/app",
      "http://a.test/x": "web/rest",
      "http://bare.test/": "web/rest",
      "http://c.test/x": "other/rest",
      "http://d.test/x": 404,
    });
    expect(problemsOf("web/app", objects)).toEqual([]);
  });

  test("gives way to a younger rule for every path, and is under an HTTPProxy's access controls", () => {
    const app = since(2020, ingress("web/app", "a.test", [ingressPath("/app", "app")], { defaultBackend }));
    const all = since(2024, ingress("web/all", "a.test", [ingressPath("/", "solver")]));
    expectAnswers([app, all], { "http://a.test/x": "web/solver" });
    expect(problemsOf("web/app", [app, all])).toEqual([]);
    const site = root("other/site", "a.test", { tls: { secretName: "tls" }, routes: [route("/own", "app")] });
    expectAnswers([app, site], { "http://a.test/x": 301, "https://a.test/own": "other/app" });
  });

  test("on another namespace's host is reported to both", () => {
    const objects = [
      since(2020, ingress("other/app", "a.test", [ingressPath("/app", "app")])),
      since(2024, withoutRules("web/app", { defaultBackend, rules: [{ host: "a.test" }] })),
    ];
    expect(problemsOf("other/app", objects)).toEqual([expect.stringContaining("Ingress web/app")]);
    expect(problemsOf("web/app", objects)).toEqual([expect.stringContaining("Ingress other/app")]);
  });

  test("gets nothing on a name that is granted to another namespace", () => {
    const app = withoutRules("web/app", { defaultBackend, tls: [...tls("a.test"), { secretName: "tls" }] });
    expectAnswers([app, hostGrant("g", ["a.test", "x.b.test"], ["other"])], {
      "http://a.test/": 404,
      "https://a.test/": 0,
      "http://x.b.test/": 404,
      "https://x.b.test/": 0,
      "https://y.b.test/": "web/rest",
    });
  });
});

describe("a name with no paths of its own", () => {
  const wildcard = (more = {}) =>
    ingress("web/wild", "*.b.test", [ingressPath("/.*", "app", "ImplementationSpecific")], more);

  test("keeps its wildcard's rules beside a solver", () => {
    expectAnswers([wildcard(), solver("x.b.test")], {
      "http://x.b.test/": "web/app",
      [`http://x.b.test${CHALLENGE}`]: "web/solver",
    });
    expectAnswers([wildcard(), solver("x.y.b.test")], { "http://x.y.b.test/": 404 });
  });

  test("serves hostless rules on HTTPS, with the access controls of every Ingress among them", () => {
    const annotations = { "nginx.ingress.kubernetes.io/auth-type": "basic" };
    expectAnswers(
      [
        ingress("web/app", undefined, [ingressPath("/", "app")], { tls: tls("a.test", "*.b.test") }),
        ingress("web/admin", undefined, [ingressPath("/admin", "app")], { annotations }),
      ],
      { "https://a.test/": "web/app", "https://a.test/admin": 503, "http://x.y.b.test/": "web/app" },
    );
  });

  test("does not put a stranger's certificate in front of a wildcard's rules", () => {
    const objects = [wildcard(), withoutRules("other/tls", { rules: [{}], tls: tls("x.b.test") })];
    expectAnswers(objects, { "https://x.b.test/": 0, "http://x.b.test/": "web/app" });
    expect(problemsOf("other/tls", objects)).toEqual([expect.stringContaining("is not used")]);
  });

  test("gets no copy if the copies of one Ingress would be too large", () => {
    const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
    const paths = many(300, (index) => ingressPath(`/${index}`, "app"));
    const app = ingress("web/app", undefined, paths, { tls: tls(...many(500, (index) => `h${index}.test`)) });
    expect(new Offline([...base, app]).host("h1.test")).toBeUndefined();
  });
});

describe("tls", () => {
  const app = (host, spec) => ingress("web/app", host, [ingressPath("/", "app")], spec);

  test.for([
    ["a wildcard", tls("*.b.test")],
    ["no hosts", [{ secretName: "tls" }]],
  ])("with %s serves the rule's host, and no other", ([, entries]) => {
    const objects = [app("x.b.test", { tls: entries })];
    expectAnswers(objects, { "https://x.b.test/": "web/app", "https://y.b.test/": 0 });
    expect(problemsOf("web/app", objects)).toEqual([]);
  });

  test("with no hosts and no rule that has one serves the certificate's names", () => {
    expectAnswers([withoutRules("web/app", { defaultBackend, tls: [{ secretName: "tls" }] })], {
      "https://a.test/": "web/rest",
      "https://x.b.test/": "web/rest",
      "https://z.test/": 0,
    });
  });

  test("with no hosts says so if it serves none", () => {
    const objects = [app("a.test", { tls: [...tls("a.test"), { secretName: "second" }] })];
    expect(problemsOf("web/app", objects)).toEqual([expect.stringMatching(/^spec.tls\[1\]: serves no host/)]);
  });

  test("that lists a host wins over an older one that does not", () => {
    const listed = ingress("web/listed", "a.test", [ingressPath("/x", "app")], {
      tls: [{ hosts: ["a.test"], secretName: "second" }],
    });
    const objects = [since(2020, app("a.test", { tls: [{ secretName: "tls" }] })), since(2024, listed)];
    expect(new Offline([...base, ...objects]).host("a.test").https.termination.keyPairs).toEqual([
      "web/second",
    ]);
  });

  test("with no Secret uses the fallback certificate only where that is delegated", () => {
    const routing = { ...defaultSettings.routing, fallbackCertificate: "other/tls" };
    const objects = [app("a.test", { tls: [{ hosts: ["a.test"] }] })];
    const settings = { ...defaultSettings, routing };
    expectAnswers(objects, { "https://a.test/": 0, "http://a.test/": "web/app" }, settings);
    expectAnswers([...objects, delegation("other/tls", ["*"])], { "https://a.test/": "web/app" }, settings);
  });

  test("is missed, with a warning, by an Ingress that refuses plain HTTP", () => {
    const annotations = { "kubernetes.io/ingress.allow-http": "false" };
    for (const host of ["a.test", undefined])
      expect(problemsOf("web/app", [app(host, { annotations })])).toEqual([
        expect.stringMatching(/allow-http.*gets no requests/),
      ]);
    const sibling = ingress("web/sibling", "a.test", [ingressPath("/x", "app")], { tls: tls("a.test") });
    expect(problemsOf("web/app", [app("a.test", { annotations }), sibling])).toEqual([]);
    expect(problemsOf("web/app", [app(undefined, { annotations, tls: tls("a.test") })])).toEqual([]);
  });
});

test("a path matches as a client encodes it, and a wildcard matches any one label", () => {
  const paths = [ingressPath("/café", "app"), ingressPath("/my page", "rest", "Exact")];
  expectAnswers([ingress("web/app", "*.b.test", paths)], {
    "http://x.b.test/caf%C3%A9/menu": "web/app",
    "http://my_app.b.test/my%20page": "web/rest",
    "http://x.y.b.test/my%20page": 404,
  });
});

test("the longer of two equal prefixes wins, and a trailing /* is a prefix", () => {
  const paths = [
    ingressPath("/foo/", "app"),
    ingressPath("/foo", "rest"),
    ingressPath("/api/*", "app", "ImplementationSpecific"),
    ingressPath("/*", "solver", "ImplementationSpecific"),
  ];
  expectAnswers([ingress("web/app", "a.test", paths)], {
    "http://a.test/foo": "web/app",
    "http://a.test/api": "web/app",
    "http://a.test/api/v1": "web/app",
    "http://a.test/apis": "web/solver",
  });
});
