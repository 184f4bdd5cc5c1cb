/* What the admission webhook answers. test/inspect/webhook.test.ts has the real API server. */
import { describe, expect, test } from "vitest";
import { createCa } from "../../src/pki/issue.ts";
import {
  gateway,
  gatewayClass,
  gatewayRoute,
  httpRoute,
  httpsListener,
  parent,
  referenceGrant,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  child,
  delegation,
  endpointSlice,
  httpProxy,
  include,
  ingress,
  ingressPath,
  root,
  route,
  routePolicy,
  service,
  tlsSecret,
} from "../cluster/objects.ts";
import { Admission } from "../support/admission.ts";
import { nginxSettings } from "../support/nginx.ts";

const [pair, otherPair] = [await createCa("one"), await createCa("other")];
const backends = (...keys: string[]) =>
  keys.flatMap((key) => [service(key), endpointSlice(key, ["10.0.0.1"], 80)]);
const site = (more = {}) =>
  root("edge/site", "site.test", {
    routes: [route("/", "home")],
    includes: [include("/shop", "shop/cart")],
    ...more,
  });
const cart = (routes: object[], metadata = {}) => httpProxy("shop/cart", { routes }, metadata);
const badTimeout = (prefix: string) => route(prefix, "cart", { timeoutPolicy: { response: "soon" } });
const world = (options = {}) =>
  new Admission(
    [
      ...backends("edge/home", "shop/cart"),
      site(),
      cart([route("/", "cart")]),
      gatewayClass("bulkhead"),
      gateway("edge/public"),
      httpRoute("shop/api", "edge/public", "api.test", [rule("/", "cart")]),
      ingress("shop/wiki", "wiki.test", [ingressPath("/", "cart")]),
    ],
    options,
  );

const badRegex = [{ path: { type: "RegularExpression", value: "/(" } }];
const broken = {
  HTTPProxy: cart([badTimeout("/")]),
  Ingress: ingress("shop/wiki", "wiki.test", [ingressPath("/(.*", "cart", "ImplementationSpecific")]),
  HTTPRoute: httpRoute("shop/api", "edge/public", "api.test", [rule("/", "cart", { matches: badRegex })]),
  RoutePolicy: routePolicy("shop/office", ["HTTPRoute/api"], {
    ipAllowPolicy: [{ source: "Peer", cidr: "10/99" }],
  }),
};

test("each fault is a warning, with the traffic that would change", async () => {
  const admission = world({ mode: "warn" });
  const answers = await Promise.all(Object.values(broken).map((object) => admission.review(object)));
  expect(answers.map(({ refusal }) => refusal)).toEqual([undefined, undefined, undefined, undefined]);
  expect(answers.map(({ warnings }) => warnings)).toMatchInlineSnapshot(`
    [
      [
        "HTTPProxy shop/cart: spec.routes[0].timeoutPolicy.response: "soon" is not a duration; write it like 30s, 1m30s or infinity [RouteError/TimeoutPolicyNotValid]",
        "HTTPProxy shop/cart: traffic for site.test (prefix /shop/) would change from shop/cart:80 to status 503",
      ],
      [
        "Ingress shop/wiki: spec.rules[0].http.paths[0].path: this is not an RE2 regex (missing closing ): \`/(.*\`) [RouteError/PathMatchConditionsNotValid]",
        "Ingress shop/wiki: traffic for wiki.test (prefix /) would change from shop/cart:80 to status 503",
      ],
      [
        "HTTPRoute shop/api: spec.rules[0].matches[0].path.value: this is not an RE2 regex (missing closing ): \`/(\`) [GatewayError/UnsupportedValue]",
        "HTTPRoute shop/api: traffic for api.test:80 on Gateway edge/public (prefix /) would change from shop/cart:80 to status 500",
      ],
      [
        "RoutePolicy shop/office: spec.ipAllowPolicy[0].cidr: "10/99" is neither an address nor a range such as 10.0.0.0/8 [IPFilterError/InvalidCIDR]",
        "HTTPRoute shop/api: spec.rules[0]: answers 5xx while spec.ipAllowPolicy[0].cidr of RoutePolicy shop/office does not work [RouteError/RoutePolicyNotValid]",
        "RoutePolicy shop/office: traffic for api.test:80 on Gateway edge/public (prefix /) would change from shop/cart:80 to status 500",
      ],
    ]
  `);
});

test("a valid write gets no warning, unless it changes another namespace's traffic", async () => {
  const admission = world();
  const warningsOf = async (object, options?) => (await admission.review(object, options)).warnings;
  expect(await warningsOf(cart([route("/", "cart"), route("/new", "cart")]))).toEqual([]);
  expect(await warningsOf(root("shop/new", "new.test", { routes: [route("/", "cart")] }))).toEqual([]);
  expect(await warningsOf(broken.Ingress, { isDeletion: true })).toEqual([]);
  expect([
    await warningsOf(site({ includes: [] })),
    await warningsOf(site(), { isDeletion: true }),
    await warningsOf(gateway("edge/public"), { isDeletion: true }),
    await warningsOf(
      routePolicy("edge/office", ["Gateway/public"], {
        ipAllowPolicy: [{ source: "Peer", cidr: "10.0.0.0/8" }],
      }),
    ),
  ]).toMatchInlineSnapshot(`
    [
      [
        "HTTPProxy edge/site: some traffic of namespace shop would stop",
        "HTTPProxy edge/site: objects in namespace shop would get new errors",
      ],
      [
        "HTTPProxy edge/site: traffic for site.test (prefix /) would change from edge/home:80 to status 404",
        "HTTPProxy edge/site: some traffic of namespace shop would stop",
        "HTTPProxy edge/site: objects in namespace shop would get new errors",
      ],
      [
        "Gateway edge/public: some traffic of namespace shop would stop",
        "Gateway edge/public: objects in namespace shop would get new errors",
      ],
      [
        "RoutePolicy edge/office: some traffic of namespace shop would change",
      ],
    ]
  `);
});

test("an object that would fall back says so", async () => {
  const admission = world({ mode: "warn" });
  const metadata = { uid: "1", generation: 1, annotations: { "bulkhead.dev/on-invalid": "FallBack" } };
  admission.apply(cart([route("/", "cart")], metadata));
  admission.offline.record(cart([route("/", "cart")], metadata));
  const { warnings } = await admission.review(cart([badTimeout("/")], { ...metadata, generation: 2 }));
  expect(warnings.slice(1)).toEqual(["HTTPProxy shop/cart: generation 1 would keep serving (Fall Back)"]);
});

test("warnings stay within the API server's limits, whatever the object says", async () => {
  const key = `shop/${"n".repeat(253)}`;
  const routes = Array.from({ length: 300 }, (_, n) =>
    route(`/${n}/\n\u001b${"😀".repeat(200)}`, `gone\r${n}`),
  );
  const { warnings } = await world({ mode: "warn" }).review(root(key, "long.test", { routes }));
  expect(
    warnings.filter((line) => line.length > 256 || /\p{Cc}/u.test(line) || !line.isWellFormed()),
  ).toEqual([]);
  expect(warnings.join("").length).toBeLessThanOrEqual(4096);
  expect(warnings[0]).toContain("spec.routes[0]");
  expect(warnings).toContainEqual(expect.stringMatching(/and \d+ more faults$/));
});

describe("refusing", () => {
  test.for(Object.entries(broken))("a new error in a %s is refused", async ([kind, object]) => {
    expect((await world().review(object)).refusal).toMatch(new RegExp(`^${kind} shop/\\w+: spec\\.`));
  });

  test.for(
    Object.entries({
      Service: cart([route("/", "gone")]),
      Secret: root("shop/tls", "tls.test", { tls: { secretName: "gone" }, routes: [route("/", "cart")] }),
      child: site({ includes: [include("/shop", "shop/cart"), include("/gone", "shop/gone")] }),
      root: httpProxy("shop/orphan", { routes: [route("/", "cart")] }),
      parent: child("shop/attached", ["edge/gone"], { routes: [route("/", "cart")] }),
      "Ingress's Service": ingress("shop/wiki", "wiki.test", [ingressPath("/", "gone")]),
      backendRef: httpRoute("shop/api", "edge/public", "api.test", [rule("/", "gone")]),
      Gateway: httpRoute("shop/api", "edge/gone", "api.test", [rule("/", "cart")]),
      "password Secret": routePolicy("shop/p", ["HTTPRoute/api"], { basicAuth: { secretName: "gone" } }),
      "authorization server": routePolicy("shop/p", ["HTTPRoute/api"], {
        forwardAuth: { service: { name: "gone", port: 80 } },
      }),
      listener: gatewayRoute("HTTPRoute", "shop/l", "", {
        parentRefs: [parent("edge/public", { sectionName: "gone" })],
        rules: [rule("/", "cart")],
      }),
      target: routePolicy("shop/p", ["HTTPRoute/gone"], { maxRequestBodySize: "1Mi" }),
    }),
  )("a missing %s is only a warning", async ([, object]) => {
    const { refusal, warnings } = await world().review(object);
    expect([refusal, warnings[0]]).toEqual([undefined, expect.stringContaining(": spec")]);
  });

  test("a missing HostGrant, or an annotation's missing ConfigMap, is only a warning", async () => {
    const annotations = {
      "nginx.ingress.kubernetes.io/auth-url": "http://cart.shop.svc.cluster.local/",
      "nginx.ingress.kubernetes.io/auth-proxy-set-headers": "shop/gone",
    };
    const object = ingress("shop/n", "n.test", [ingressPath("/", "cart")], {
      annotations,
      ingressClassName: "nginx",
    });
    const answers = await Promise.all(
      [{}, { hosts: { ungranted: "Denied" } }].map((others) =>
        world({ settings: nginxSettings({ mode: "takeOver" }, others) }).review(object),
      ),
    );
    expect(answers.map(({ refusal, warnings }) => [refusal, warnings.join()])).toEqual([
      [undefined, expect.stringContaining('ConfigMap "shop/gone" does not exist')],
      [undefined, expect.stringContaining("HostGrant")],
    ]);
  });

  test("a fault that the object had already is only a warning, wherever its route has moved", async () => {
    const admission = world();
    admission.apply(cart([badTimeout("/old")]));
    const moved = await admission.review(cart([route("/", "cart"), badTimeout("/old")]));
    expect([moved.refusal, moved.warnings[0]]).toEqual([
      undefined,
      expect.stringContaining("spec.routes[1]"),
    ]);
    const second = await admission.review(cart([badTimeout("/old"), badTimeout("/new")]));
    expect(second.refusal).toMatch(/^HTTPProxy shop\/cart: spec\.routes\[1\][^\n]*$/);
  });

  test("the API server decides what the object had, even if our watch is behind", async () => {
    const oldObject = JSON.stringify(cart([badTimeout("/old")]));
    const { refusal } = await world().review(cart([badTimeout("/old"), route("/", "cart")]), { oldObject });
    expect(refusal).toBeUndefined();
  });

  test("a write of metadata or status, and a deletion, are never refused", async () => {
    const admission = world();
    const ofClass = (name: string) =>
      cart([badTimeout("/")], { annotations: { "kubernetes.io/ingress.class": name } });
    admission.apply(ofClass("other"));
    const annotated = await admission.review(ofClass("contour"));
    expect([annotated.refusal, annotated.warnings[0]]).toEqual([undefined, expect.stringContaining("soon")]);
    expect(await admission.review(broken.HTTPRoute, { subResource: "status" })).toEqual({ warnings: [] });
    expect((await admission.review(site(), { isDeletion: true })).refusal).toBeUndefined();
  });

  test.for([
    ["beside", false],
    ["takeOver", true],
  ])("with ingressNginx.mode %s, whether its Ingresses are refused is %s", async ([mode, isRefused]) => {
    const annotations = { "nginx.ingress.kubernetes.io/whitelist-source-range": "10/99" };
    const object = ingress("shop/n", "n.test", [ingressPath("/", "cart")], {
      annotations,
      ingressClassName: "nginx",
    });
    const { refusal, warnings } = await world({ settings: nginxSettings({ mode }) }).review(object);
    expect([Boolean(refusal), [refusal, ...warnings].join()]).toEqual([
      isRefused,
      expect.stringContaining("10/99"),
    ]);
  });
});

test("another controller's objects get no word", async () => {
  const admission = world();
  admission.apply(
    gatewayClass("other", undefined, "example.com/other"),
    gateway("edge/other", { gatewayClassName: "other" }),
  );
  for (const object of [
    httpProxy("shop/theirs", { ingressClassName: "other", routes: [badTimeout("/")] }),
    ingress("shop/theirs", "x.test", [ingressPath("/", "gone")], { ingressClassName: "other" }),
    httpRoute("shop/theirs", "edge/other", "x.test", [rule("/", "gone", { matches: badRegex })]),
    gateway("edge/other", { gatewayClassName: "other", listeners: [httpsListener("x.test", "gone")] }),
  ])
    expect(await admission.review(object)).toEqual({ warnings: [] });
});

describe("other namespaces", () => {
  const users = (name: string) => [
    root(`shop/${name}`, `${name}.test`, { tls: { secretName: "edge/tls" }, routes: [route("/", "cart")] }),
    ingress(`shop/${name}`, `${name}.ingress.test`, [ingressPath("/", "cart")], {
      tls: [{ hosts: [`${name}.ingress.test`], secretName: "tls" }],
      annotations: { "projectcontour.io/tls-cert-namespace": "edge" },
    }),
    gateway(`shop/${name}`, {
      listeners: [
        httpsListener("g.test", "", { tls: { certificateRefs: [{ namespace: "edge", name: "tls" }] } }),
      ],
    }),
  ];
  const grants = [delegation("edge/tls", ["shop"]), referenceGrant("edge/tls", "Gateway", "shop", "Secret")];
  const states = [
    [],
    [tlsSecret("edge/tls", pair)],
    [tlsSecret("edge/tls", { ...pair, key: otherPair.key })],
  ];

  test.for([
    ["not shared", [], true],
    ["shared", grants, false],
  ])(
    "a Secret that is %s gives one answer whether it is missing, valid or broken",
    async ([, shared, hasFault]) => {
      const answers = [];
      for (const secret of states) {
        const admission = world();
        admission.apply(...shared, ...secret, ...users("older"));
        answers.push(
          await Promise.all([...users("new"), ...users("older")].map((one) => admission.review(one))),
        );
        expect(admission.secretsRead).toEqual([]);
      }
      expect(answers.slice(1)).toEqual([answers[0], answers[0]]);
      expect(answers[0].map(({ warnings }) => warnings.length > 0)).toEqual(Array(6).fill(hasFault));
    },
  );

  test("the namespace's own Secret is read and checked", async () => {
    const admission = world();
    const secure = root("shop/tls", "tls.test", { tls: { secretName: "tls" }, routes: [route("/", "cart")] });
    admission.unusedSecrets.set("shop/tls", tlsSecret("shop/tls", pair));
    expect(await admission.review(secure)).toEqual({ warnings: [] });
    admission.unusedSecrets.set("shop/tls", tlsSecret("shop/tls", { ...pair, key: otherPair.key }));
    expect((await admission.review(secure)).warnings[0]).toMatch(/Secret "shop\/tls" cannot be used/);
  });

  test("their paths, backends, policies and faults are not shown", async () => {
    const ipAllowPolicy = [{ source: "Peer", cidr: "10.0.0.0/8" }];
    const theirs = [
      route("/", "hidden"),
      route("/hidden", "hidden", { ipAllowPolicy }),
      route("/", "hidden", {
        conditions: [{ prefix: "/team" }, { header: { name: "x-hidden", exact: "1" } }],
        ipAllowPolicy,
      }),
    ];
    const admission = new Admission(
      [
        ...backends("edge/hidden", "shop/cart"),
        root("edge/site", "site.test", { routes: theirs, allowChildren: [{ namespaces: ["shop"] }] }),
        httpProxy("edge/child", { routes: [route("/hidden", "hidden-and-gone")] }),
      ],
      { mode: "warn" },
    );
    const answers = await Promise.all(
      [
        child("shop/a", ["edge/site"], { routes: [route("/team/a", "cart"), route("/new", "gone")] }),
        root("shop/b", "b.test", { includes: [include("/", "edge/child")] }),
        ingress("shop/c", "site.test", [ingressPath("/", "cart"), ingressPath("/c", "gone")]),
      ].map((object) => admission.review(object)),
    );
    const warnings = answers.flatMap((answer) => answer.warnings);
    expect(warnings.join("\n")).not.toMatch(/hidden|IP filter|10\.0/);
    expect(warnings).toMatchInlineSnapshot(`
      [
        "HTTPProxy shop/a: spec.routes[0]: loses the requests that HTTPProxy edge/site protects more strictly than this route does [RouteError/UnderStricterGuard]",
        "HTTPProxy shop/a: spec.routes[1].services[0].name: Service "shop/gone" does not exist; create it or fix the name [ServiceError/ServiceUnresolvedReference]",
        "HTTPProxy shop/a: traffic for site.test (prefix /new) would change from a route of namespace edge to status 503",
        "HTTPProxy shop/a: traffic for site.test (prefix /team/a) would change from a route of namespace edge to shop/cart:80",
        "HTTPProxy shop/a: some traffic of namespace edge would stop",
        "HTTPProxy shop/b: spec.includes[0]: HTTPProxy edge/child has an error; see its status [IncludeError/ChildHasErrors]",
        "Ingress shop/c: spec.rules[0].http.paths[1].backend.service.name: Service "shop/gone" does not exist; create it or fix the name [ServiceError/ServiceUnresolvedReference]",
        "Ingress shop/c: spec.rules[0].http.paths[0]: gets no requests, because spec.routes[0] of HTTPProxy edge/site has the same match (prefix /) [RouteError/RouteConflict]",
        "Ingress shop/c: spec.rules[0].http.paths[0]: loses requests for "site.test" to HTTPProxy edge/site, in another namespace; a HostGrant settles who may use a name [VirtualHostError/HostShared]",
        "Ingress shop/c: spec.rules[0].http.paths[1]: takes requests for "site.test" from HTTPProxy edge/site, in another namespace; a HostGrant settles who may use a name [VirtualHostError/HostShared]",
        "Ingress shop/c: traffic for site.test (segments /c) would change from a route of namespace edge to status 503",
        "Ingress shop/c: some traffic of namespace edge would stop",
      ]
    `);
  });
});
