import fc from "fast-check";
import { expect, test } from "vitest";
import { readText } from "../../src/inspect/manifests/index.ts";
import { migrate } from "../../src/inspect/migrate/index.ts";
import { bulkhead } from "../cluster/bulkhead.ts";
import { ingress, ingressPath, object, service } from "../cluster/objects.ts";
import { asYaml, check, explainer, useFiles } from "../support/files.ts";

const write = useFiles();
const old = (key: string, spec: object, metadata?: object) =>
  object("contour.heptio.com/v1beta1", "IngressRoute", key, { spec }, metadata);
const to = (match: string, name: string, more = {}) => ({ match, services: [{ name, port: 80 }], ...more });
const handing = (match: string, name: string, namespace?: string) => ({
  match,
  delegate: { name, namespace },
});

function migrated(...objects: object[]) {
  const { yaml, findings } = migrate(readText(asYaml(...objects), "in.yaml"), undefined);
  const made = readText(yaml, "out.yaml").manifests.map(({ raw }) => raw);
  return { yaml, made, warnings: findings.map(({ field = "", message }) => `${field}: ${message}`) };
}

test("a delegate's prefix comes from its parent, to any depth and in any order", () => {
  const { yaml, warnings } = migrated(
    old("b/deep", { routes: [to("/blog/admin/users", "users")] }),
    old("b/blog", {
      routes: [to("/blog", "blog"), to("/blog/blog", "twice"), handing("/blog/admin/", "deep")],
    }),
    old("a/one", {
      virtualhost: { fqdn: "one.test" },
      routes: [to("/", "home"), handing("/blog", "blog", "b")],
    }),
    old("a/two", { virtualhost: { fqdn: "two.test" }, routes: [handing("/", "blog", "b")] }),
  );
  expect([warnings, check(yaml).filter(({ severity }) => severity === "error")]).toEqual([[], []]);
  const explain = explainer(yaml);
  const answers = (host) =>
    ["/", "/blog", "/blog/blog", "/blog/admin/users", "/blog/admin"]
      .map((path) => explain(host + path).answers[0])
      .map(({ backend, status }) => backend?.service ?? status);
  expect(answers("one.test")).toEqual(["home", "blog", "twice", "users", "blog"]);
  expect(answers("two.test")).toEqual([404, "blog", "twice", "users", "blog"]);
});

test("every field of an IngressRoute is carried over", () => {
  const healthCheck = {
    path: "/up",
    host: "h",
    intervalSeconds: 5,
    timeoutSeconds: 2,
    unhealthyThresholdCount: 3,
    healthyThresholdCount: 4,
  };
  const [validation, retryPolicy] = [
    { caSecret: "ca", subjectName: "s" },
    { count: 3, perTryTimeout: "150ms" },
  ];
  const virtualhost = { fqdn: "a.test", tls: { secretName: "tls", minimumProtocolVersion: "1.3" } };
  const services = [{ name: "s", port: 80, weight: 9, strategy: "Random", healthCheck, validation }];
  const route = {
    match: "/x",
    services,
    enableWebsockets: true,
    permitInsecure: true,
    prefixRewrite: "/",
    timeoutPolicy: { request: "1s" },
    retryPolicy,
  };
  const { made, warnings } = migrated(
    old(
      "a/site",
      { virtualhost, routes: [route] },
      { labels: { on: "yes" }, annotations: { "contour.heptio.com/ingress.class": "inner" } },
    ),
    old("a/tcp", {
      virtualhost: { fqdn: "b.test", tls: { passthrough: true } },
      tcpproxy: { delegate: { name: "far" } },
    }),
    old("a/far", { tcpproxy: { services: [{ name: "s", port: 80, strategy: "Random" }] } }),
    object("contour.heptio.com/v1beta1", "TLSCertificateDelegation", "a/lend", {
      spec: { delegations: [{ secretName: "tls", targetNamespaces: ["*"] }] },
    }),
  );
  expect(warnings).toEqual([]);
  expect(made[0].metadata).toEqual({
    name: "site",
    namespace: "a",
    labels: { on: "yes" },
    annotations: { "projectcontour.io/ingress.class": "inner" },
  });
  expect(made.map(({ spec }) => spec)).toEqual([
    {
      virtualhost,
      routes: [
        {
          conditions: [{ prefix: "/x" }],
          services: [{ name: "s", port: 80, weight: 9, validation }],
          enableWebsockets: true,
          permitInsecure: true,
          pathRewritePolicy: { replacePrefix: [{ replacement: "/" }] },
          timeoutPolicy: { response: "1s" },
          retryPolicy,
          loadBalancerPolicy: { strategy: "Random" },
          healthCheckPolicy: healthCheck,
        },
      ],
    },
    { virtualhost: { fqdn: "b.test", tls: { passthrough: true } }, tcpproxy: { include: { name: "far" } } },
    { tcpproxy: { services: [{ name: "s", port: 80 }], loadBalancerPolicy: { strategy: "Random" } } },
    { delegations: [{ secretName: "tls", targetNamespaces: ["*"] }] },
  ]);
});

const virtualhost = { fqdn: "a.test" };
const annotated = (annotations, more = {}) =>
  ingress("a/i", "a.test", [ingressPath("/", "s")], { annotations, ...more });

test.for([
  ["nothing among the files delegates", [old("a/orphan", { routes: [to("/x/y", "s")] })]],
  ["is not among the files", [old("a/r", { virtualhost, routes: [handing("/x", "gone")] })]],
  [
    "lies outside",
    [
      old("a/r", { virtualhost, routes: [handing("/x", "c")] }),
      old("a/c", { routes: [to("/x", "s"), to("/xy", "s")] }),
    ],
  ],
  [
    "share one",
    [
      old("a/r", {
        virtualhost,
        routes: [
          {
            match: "/",
            services: [
              { name: "s", port: 80, strategy: "Random" },
              { name: "t", port: 80 },
            ],
          },
        ],
      }),
    ],
  ],
  ["is not a known field", [old("a/r", { virtualhost, routes: [to("/", "s", { prefixRewite: "/" })] })]],
  ["which has an error", [old("a/r", { virtualhost, routes: [to("x", "s")] })]],
  ["needs a host", [ingress("a/i", undefined, [ingressPath("/", "s")])]],
  ["does nothing here", [annotated({ "nginx.ingress.kubernetes.io/proxy-buffering": "on" })]],
  ["would not be renewed", [annotated({ "cert-manager.io/issuer": "x" })]],
  ["must not be served over plain HTTP", [annotated({ "kubernetes.io/ingress.allow-http": "false" })]],
  [
    "needs the number of port web",
    [
      ingress("a/i", "a.test", [
        { path: "/", pathType: "Prefix", backend: { service: { name: "s", port: { name: "web" } } } },
      ]),
    ],
  ],
] as const)("what is lost is a warning, in the output too: %s", ([words, objects]) => {
  const { warnings, yaml, made } = migrated(...objects);
  expect(warnings).toEqual([expect.stringContaining(words)]);
  if (made.length > 0) expect(yaml).toContain(words);
});

test("an Ingress of the old shape keeps its annotations' meaning, and its named port", () => {
  const annotations = {
    "projectcontour.io/response-timeout": "90s",
    "projectcontour.io/retry-on": "reset",
    "projectcontour.io/websocket-routes": "/ws",
    "kubernetes.io/ingress.class": "inner",
    team: "a",
  };
  const rules = [
    {
      host: "a.test",
      http: { paths: [{ path: "/ws", backend: { serviceName: "s", servicePort: "main" } }] },
    },
  ];
  const { made, warnings } = migrated(
    service("a/s", 81),
    object("extensions/v1beta1", "Ingress", "a/i", { spec: { rules } }, { annotations }),
  );
  expect([warnings, made[0].metadata.annotations]).toEqual([[], { team: "a" }]);
  expect(made[0].spec).toEqual({
    ingressClassName: "inner",
    virtualhost,
    routes: [
      {
        conditions: [{ prefix: "/ws" }],
        services: [{ name: "s", port: 81 }],
        enableWebsockets: true,
        timeoutPolicy: { response: "90s" },
        retryPolicy: { count: 1, retryOn: ["reset"] },
      },
    ],
  });
});

test("random Ingresses and their HTTPProxies give every request the same answer", () => {
  const one = fc.constantFrom;
  const path = fc
    .oneof(
      fc.tuple(
        one("/", "/x", "/x/", "/x/y"),
        one("s", "t", "u"),
        one("Prefix", "Exact", "ImplementationSpecific"),
      ),
      fc.tuple(one("/[xy]", "/x/.*"), one("s", "t"), one("ImplementationSpecific")),
    )
    .map((parts) => ingressPath(...parts));
  const parts = fc.tuple(
    one("a", "b"),
    one("one.test", "two.test", "*.test"),
    fc.array(path, { minLength: 1, maxLength: 3 }),
    one("plain", "tls", "forced", "no hosts"),
  );
  const urls = ["http", "https"].flatMap((scheme) =>
    ["one", "two", "other"].flatMap((host) =>
      ["/", "/x", "/x/", "/xy", "/x/y", "/x/y/z", "/y"].map((end) => `${scheme}://${host}.test${end}`),
    ),
  );
  const answers = (yaml) => {
    const explain = explainer(yaml);
    return Object.fromEntries(urls.map((url) => [url, explain(url).answers]));
  };
  fc.assert(
    fc.property(fc.array(parts, { minLength: 1, maxLength: 4 }), (all) => {
      const ingresses = all.map(([namespace, host, paths, tlsMode], index) =>
        ingress(`${namespace}/i${index}`, host, paths, {
          tls:
            tlsMode === "plain"
              ? []
              : [{ hosts: tlsMode === "no hosts" ? undefined : [host], secretName: "tls" }],
          annotations: tlsMode === "forced" ? { "ingress.kubernetes.io/force-ssl-redirect": "true" } : {},
        }),
      );
      expect(answers(migrated(...ingresses).yaml)).toEqual(answers(asYaml(...ingresses)));
    }),
    { seed: 7, numRuns: 50 },
  );
});

test("the command converts what it can, and exits with 1 for what it cannot read", async () => {
  const file = write(
    "old.yaml",
    asYaml(
      old("a/good", { virtualhost, routes: [to("/", "s")] }),
      old("a/bad", { routes: [{ services: 1 }] }),
    ),
  );
  const { code, stdout, stderr } = await bulkhead("migrate", file);
  expect([code, stdout.match(/name: (good|bad)/g)]).toEqual([1, ["name: good"]]);
  expect(stderr).toMatch(
    /old\.yaml:\d+:\d+: error: IngressRoute a\/bad: spec\.routes\[0\]\.services: must be a list/,
  );
});

test("source ranges become an IP filter, and a path whose access control is lost answers 503", () => {
  const routeWith = (annotations) => {
    const named = Object.entries(annotations).map(([name, value]) => [
      `nginx.ingress.kubernetes.io/${name}`,
      value,
    ]);
    const { made, warnings } = migrated(annotated(Object.fromEntries(named)));
    return [made[0].spec.routes[0], warnings.join()];
  };
  const ranges = [{ source: "Remote", cidr: "10.0.0.0/8" }];
  const [allow, deny] = [
    { "whitelist-source-range": "10.0.0.0/8" },
    { "denylist-source-range": "10.0.0.0/8" },
  ];
  expect(routeWith(allow)).toMatchObject([{ ipAllowPolicy: ranges }, ""]);
  expect(routeWith(deny)).toMatchObject([{ ipDenyPolicy: ranges }, ""]);
  for (const lost of [{ "auth-url": "x" }, { ...allow, ...deny }])
    expect(routeWith(lost)).toEqual([
      { conditions: [{ prefix: "/" }], directResponsePolicy: { statusCode: 503 } },
      expect.stringContaining("answers 503"),
    ]);
});
