/* Who may use a host name. Answers come from `explain`, which walks the resources that Envoy gets. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { explain, readRequest } from "../../src/inspect/explain/index.ts";
import { specificity } from "../../src/inspect/explain/match.ts";
import { treePage } from "../../src/inspect/page/index.ts";
import { statusesIn } from "../../src/inspect/view.ts";
import { decode } from "../../src/proto/index.ts";
import { resourceMessages } from "../../src/proto/resource.ts";
import {
  gateway,
  gatewayRoute,
  httpRoute,
  httpsListener,
  listener,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  child,
  delegation,
  hostGrant,
  httpProxy,
  include,
  ingress,
  ingressPath,
  labelledNamespace,
  root,
  route,
  service,
} from "../cluster/objects.ts";
import { asYaml, briefly, check } from "../support/files.ts";
import {
  askingFor,
  settingsWith,
  sharedGateway,
  since,
  teams,
  usingFallbackCertificate,
  waysToAsk,
} from "../support/grant-worlds.ts";
import { Offline } from "../support/offline.ts";

const PAY = "pay.example.com";
const grant = hostGrant("payments", [PAY, `*.${PAY}`], ["pay"]);
const base = teams("edge", "pay", "evil", "third");
const GATEWAYS = ["edge/bound", "edge/own"];

const idOf = ({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`;

function clusterOf(objects, routing = {}) {
  const settings = settingsWith(routing);
  const offline = new Offline([...base, ...objects], settings);
  const view = { ...offline.pipeline, settings, holdsOn: () => undefined, hasEndpoints: () => true };
  const explained = (url, gateway = "default", host = undefined) =>
    explain(readRequest({ url, gateway, headers: host && [`Host: ${host}`] }), view);
  return {
    offline,
    page: (q) => treePage(view, new URLSearchParams({ q })),
    explained,
    /** The namespace of the backend, the status, or "closed". */
    answer(...request) {
      const [{ backend, status }] = explained(...request).answers;
      return backend?.namespace ?? status ?? "closed";
    },
    /** The namespace of the certificate that port 443 shows for an SNI. */
    certificate(name, fleet) {
      const [chain] = [...offline.pipeline.model.hosts.entries()]
        .map(([, host]) => host)
        .filter((host) => host.fleet.startsWith(fleet) && specificity(host.name, name) >= 0)
        .filter(({ https, l4 }) => ["ingress_https", "tcp-10443"].includes((https ?? l4)?.listener))
        .sort((a, b) => specificity(b.name, name) - specificity(a.name, name));
      return chain?.https?.termination?.keyPairs[0].split("/")[0];
    },
    /** Each as `takes Kind namespace/name` or `loses Kind namespace/name`. */
    sharing: (object) =>
      [...statusesIn(view)]
        .find((one) => one.id === idOf(object))
        .problems.filter(({ code }) => code.endsWith("/HostShared"))
        .map(({ message }) => /^(\w+) .* (?:from|to) (\w+ \S+),/.exec(message).slice(1).join(" ")),
    /** Each as `severity Reason`. */
    problems: (id) =>
      [...statusesIn(view)]
        .find((one) => one.id === id)
        .problems.map(({ severity, code }) => `${severity} ${code.split("/")[1]}`),
  };
}

const serves = (key, host, more = {}) => root(key, host, { routes: [route("/", "app")], ...more });

/** Envoy rejects a route table that has a domain twice, and a listener that has a server name twice. */
function repeatedNames({ pipeline }) {
  return pipeline.translation.resources
    .flatMap((table) => [...table.entries()])
    .filter(([, { type }]) => type === "routes" || type === "listener")
    .flatMap(([key, { type, body }]) => {
      const { virtual_hosts = [], filter_chains = [] } = decode(resourceMessages[type], body);
      const names = [
        ...virtual_hosts.flatMap(({ domains }) => domains),
        ...filter_chains.flatMap((chain) => chain.filter_chain_match?.server_names ?? []),
      ];
      return names.filter((name, index) => names.indexOf(name) < index).map((name) => `${key} ${name}`);
    });
}

test("whatever two teams ask for, the other team changes no answer and no certificate of a granted name", () => {
  const hostnames = [PAY, `*.${PAY}`, `a.${PAY}`, "*.example.com", "*.example.com", "*.com", undefined];
  // A listener for a wildcard that nobody was granted is not the owner's to keep.
  const owners = askingFor("pay", hostnames, (way, host) => way !== "ListenerSet" || host?.endsWith(PAY));
  const names = [PAY, `${PAY}.`, `a.${PAY}`, `b.c.${PAY}`];
  const observe = (cluster) =>
    ["default", "edge/own"].flatMap((fleet) =>
      names.flatMap((name) => [
        cluster.certificate(name.replace(/\.$/, ""), fleet),
        ...[`http://${name}/x`, `https://${name}/x`, `https://${name}/`, `https://${name}:8443`].map(
          (url) => {
            const answer = cluster.answer(url, fleet);
            return `${fleet} ${url} ${[404, 421, "closed"].includes(answer) ? "nothing" : answer}`;
          },
        ),
      ]),
    );
  fc.assert(
    fc.property(
      fc.constantFrom(undefined, "*.example.com", PAY),
      owners,
      askingFor("evil", hostnames),
      (listening, own, hostile) => {
        const before = [grant, ...GATEWAYS.map((key) => sharedGateway(key, listening)), ...own];
        const attacked = clusterOf([...before, ...hostile]);
        expect(observe(attacked)).toEqual(observe(clusterOf(before)));
        expect(repeatedNames(attacked.offline)).toEqual([]);
        // With another SNI. A backend that gets no path has a TLS connection for that name, whose Host nobody sees.
        const backends = ["default", "edge/own"]
          .flatMap((fleet) =>
            names.flatMap((name) => attacked.explained("https://other.example.com/x", fleet, name).answers),
          )
          .flatMap(({ backend }) => (backend?.path ? backend.namespace : []));
        expect(backends).not.toContain("evil");
      },
    ),
    { seed: 20_240_602, numRuns: Number(process.env.BULKHEAD_WORLDS ?? 25), endOnFailure: true },
  );
}, 600_000);

describe("the decision", () => {
  const winner = (name, ...grants) =>
    clusterOf([...grants, since(2020, serves("evil/r", name)), since(2024, serves("pay/r", name))]).answer(
      `http://${name}`,
    );

  test.for([
    ["without a grant the older root wins", "evil", []],
    ["a grant beats age", "pay", [hostGrant("g", [PAY], ["pay"])]],
    ["letter case and a trailing dot do not matter", "pay", [hostGrant("g", ["PAY.Example.com."], ["pay"])]],
    ["a wildcard covers any depth", "pay", [hostGrant("g", ["*.com"], ["pay"])]],
    ["a wildcard does not cover its own domain", "evil", [hostGrant("g", [`*.${PAY}`], ["pay"])]],
    [
      "the most specific hostname decides",
      "pay",
      [hostGrant("a", ["*.example.com"], ["evil"]), hostGrant("b", [PAY], ["pay"])],
    ],
    ["equal hostnames add up", "pay", [hostGrant("a", [PAY], ["third"]), hostGrant("b", [PAY], ["pay"])]],
    ["a grant to nobody closes the name", 404, [hostGrant("g", [PAY])]],
    [
      "a selector",
      "pay",
      [
        hostGrant("g", [PAY], [], { namespaceSelector: { matchLabels: { a: "b" } } }),
        labelledNamespace("pay", { a: "b" }),
        labelledNamespace("evil", {}),
      ],
    ],
  ])("%s", ([_title, expected, grants]) => expect(winner(PAY, ...grants)).toBe(expected));

  test.for([
    { matchExpressions: [{ key: "a", operator: "NotIn" }] },
    { matchExpressions: [{ key: "a", operator: "Not" }] },
  ])("a broken selector selects nobody, and its grant says so: %j", (namespaceSelector) => {
    const cluster = clusterOf([
      hostGrant("g", [PAY], [], { namespaceSelector }),
      labelledNamespace("evil", {}),
      serves("evil/r", PAY),
    ]);
    expect(cluster.answer(`http://${PAY}`)).toBe(404);
    expect(cluster.problems("HostGrant//g")).toEqual(["error SelectorNotValid"]);
  });

  const ways = ["root", "tcpproxy", "Ingress", "HTTPRoute", "GRPCRoute", "TLSRoute", "ListenerSet"];
  test.for(ways)(
    "%s: it says HostNotGranted under a grant, under Denied, and as the second namespace",
    (way) => {
      const asking = waysToAsk[way]("evil/o", PAY, "edge/own").map((object) => since(2024, object));
      const problems = (more, routing) =>
        clusterOf([sharedGateway("edge/own"), ...asking, ...more], routing).problems(idOf(asking[0]));
      expect(problems([])).toEqual([]);
      expect(problems([grant])).toContain("error HostNotGranted");
      expect(problems([], { ungrantedHosts: "Denied" })).toContain("error HostNotGranted");
      expect(problems([hostGrant("g", [PAY], ["evil"])], { ungrantedHosts: "Denied" })).toEqual([]);
      for (const first of ways) {
        const other = (year) =>
          waysToAsk[first]("pay/o", PAY, "edge/own").map((object) => since(year, object));
        expect(problems(other(2020), { ungrantedHosts: "FirstNamespace" })).toContain("error HostNotGranted");
        expect(problems(other(2025), { ungrantedHosts: "FirstNamespace" })).toEqual([]);
      }
    },
  );

  test("under FirstNamespace another namespace's wildcard does not answer on the scheme that the owner leaves out", () => {
    const objects = [serves("pay/r", PAY), serves("evil/r", "*.example.com", { tls: { secretName: "tls" } })];
    expect(clusterOf(objects).answer(`https://${PAY}`)).toBe("evil");
    expect(clusterOf(objects, { ungrantedHosts: "FirstNamespace" }).answer(`https://${PAY}`)).toBe("closed");
  });

  test("under Denied a rule without a host needs a grant of *", () => {
    const answer = (...grants) =>
      clusterOf([...waysToAsk["default backend"]("edge/rest"), ...grants], {
        ungrantedHosts: "Denied",
      }).answer("http://any.test");
    expect([answer(), answer(hostGrant("rest", ["*"], ["edge"]))]).toEqual([404, "edge"]);
  });
});

describe("an object of another namespace", () => {
  test("keeps its other hosts, with a warning", () => {
    const paths = { paths: [ingressPath("/", "app")] };
    const cluster = clusterOf([
      grant,
      sharedGateway("edge/own"),
      ingress("evil/i", undefined, [], { rules: [PAY, "evil.test"].map((host) => ({ host, http: paths })) }),
      gatewayRoute("HTTPRoute", "evil/r", "edge/own", {
        hostnames: [PAY, "evil.test"],
        rules: [rule("/", "app")],
      }),
    ]);
    for (const fleet of ["default", "edge/own"])
      expect([PAY, "evil.test"].map((host) => cluster.answer(`http://${host}`, fleet))).toEqual([
        404,
        "evil",
      ]);
    for (const id of ["Ingress/evil/i", "HTTPRoute/evil/r"])
      expect(cluster.problems(id)).toEqual(["warning HostNotGranted"]);
  });

  test("does not get the name back through Fall Back", () => {
    const metadata = { uid: "u", annotations: { "bulkhead.dev/on-invalid": "FallBack" } };
    const cluster = clusterOf([root("evil/r", "evil.test", { routes: [route("/", "missing")] }, metadata)]);
    cluster.offline.record(root("evil/r", PAY, { routes: [route("/", "app")] }, metadata));
    expect(cluster.answer(`http://${PAY}`)).toBe("evil");
    cluster.offline.apply(grant);
    expect(cluster.answer(`http://${PAY}`)).toBe(404);
  });

  test("does not answer behind the fallback certificate, where the owner's wildcard does", () => {
    const answer = (name, ...objects) =>
      clusterOf([grant, ...objects], { fallbackCertificate: "edge/tls" }).answer(
        "https://10.0.0.1",
        "default",
        name,
      );
    const hostile = since(2020, usingFallbackCertificate("evil/r", "*.example.com")[1]);
    const [shared, own] = usingFallbackCertificate("pay/r", "*.example.com");
    expect(["other.example.com", PAY].map((name) => answer(name, shared, hostile))).toEqual(["evil", 404]);
    expect(answer(PAY, shared, hostile, since(2024, own))).toBe("pay");
  });

  test("gets no listener for the name on a Gateway that is only its own", () => {
    const listeners = [httpsListener(PAY, "tls", { allowedRoutes: undefined })];
    const cluster = clusterOf([
      grant,
      gateway("evil/g", { listeners }),
      httpRoute("evil/r", "evil/g", undefined, [rule("/", "app")]),
    ]);
    expect(cluster.answer(`https://${PAY}`, "evil/g")).toBe("closed");
    expect(cluster.problems("Gateway/evil/g")).toEqual(["error HostNotGranted"]);
  });

  test("is named by explain as the reason why nothing answers", () => {
    const cluster = clusterOf([grant, serves("evil/r", "*.example.com", { tls: { secretName: "tls" } })]);
    for (const scheme of ["http", "https"])
      expect(cluster.explained(`${scheme}://${PAY}`).reason).toContain("HostGrant payments");
  });
});

test("check reads grants from files, and the page finds the grant that covers a name", () => {
  const objects = [grant, serves("evil/r", PAY), service("evil/app")];
  expect(briefly(check(asYaml(...objects)))).toEqual(["error HostNotGranted spec.virtualhost.fqdn"]);
  expect(briefly(check(asYaml(hostGrant("g", ["a/b"], ["pay"]))))).toEqual([
    expect.stringMatching(/^error .*spec.hostnames\[0\]/),
  ]);
  const { page } = clusterOf(objects);
  expect(page(`a.b.${PAY}`)).toContain("<b>payments</b>");
  expect(page("other.test")).not.toContain("<b>payments</b>");
  expect(page(PAY)).toContain("is not granted to namespace evil");
});

describe("the owner", () => {
  test("delegates by includes and allowChildren", () => {
    const allowChildren = [{ namespaces: ["evil"], conditions: [{ prefix: "/attached" }] }];
    const cluster = clusterOf([
      grant,
      serves("pay/r", PAY, { includes: [include("/included", "third/c")], allowChildren }),
      httpProxy("third/c", { routes: [route("/", "app")] }),
      child("evil/c", ["pay/r"], { routes: [route("/", "app")] }),
    ]);
    expect(["included", "attached", "rest"].map((path) => cluster.answer(`http://${PAY}/${path}/`))).toEqual([
      "third",
      "evil",
      "pay",
    ]);
  });

  test("lets the namespace of its Secret answer an ACME challenge, and nothing else", () => {
    const challenge = "/.well-known/acme-challenge/";
    const solver = (namespace, ...more) =>
      ingress(`${namespace}/solver`, PAY, [ingressPath(challenge + namespace, "app"), ...more]);
    const objects = [
      grant,
      delegation("edge/tls", ["pay"]),
      serves("pay/r", PAY, { tls: { secretName: "edge/tls" } }),
      solver("evil"),
    ];
    const cluster = clusterOf([...objects, solver("edge")]);
    expect(
      ["edge", "edge/below", "evil"].map((token) => cluster.answer(`http://${PAY}${challenge}${token}`)),
    ).toEqual(["edge", 301, 301]);
    expect(["edge", "evil"].map((one) => cluster.problems(`Ingress/${one}/solver`))).toEqual([
      [],
      ["error HostNotGranted"],
    ]);
    const greedy = clusterOf([...objects, solver("edge", ingressPath("/login", "app"))]);
    expect(greedy.answer(`https://${PAY}/login`)).toBe("pay");
    expect(greedy.problems("Ingress/edge/solver")).toEqual(["error HostNotGranted"]);
  });

  test.for(GATEWAYS.flatMap((key) => [undefined, "*.example.com", PAY].map((hostname) => [key, hostname])))(
    "is served by the shared Gateway %s, with its listener for %s, its certificate and its redirect",
    ([key, hostname]) => {
      const redirect = {
        filters: [{ type: "RequestRedirect", requestRedirect: { scheme: "https", statusCode: 301 } }],
      };
      const on = (port) => [{ namespace: "edge", name: key.split("/")[1], port }];
      for (const ungrantedHosts of ["Shared", "FirstNamespace", "Denied"]) {
        const cluster = clusterOf(
          [
            ...(ungrantedHosts === "FirstNamespace" ? [] : [grant]),
            since(
              2020,
              gateway(key, {
                listeners: [
                  listener("HTTP", 80, { hostname, allowedRoutes: undefined }),
                  httpsListener(hostname, "tls"),
                ],
              }),
            ),
            since(
              2020,
              gatewayRoute("HTTPRoute", "edge/redirect", key, { parentRefs: on(80), rules: [redirect] }),
            ),
            since(
              2024,
              gatewayRoute("HTTPRoute", "pay/r", key, {
                parentRefs: on(443),
                hostnames: [PAY],
                rules: [rule("/", "app")],
              }),
            ),
          ],
          { ungrantedHosts },
        );
        expect(["http", "https"].map((scheme) => cluster.answer(`${scheme}://${PAY}`, key))).toEqual([
          301,
          "pay",
        ]);
        expect(cluster.problems(`Gateway/${key}`)).toEqual([]);
      }
    },
  );
});

describe("with no grant and no setting", () => {
  const ask = (namespace, year, [way, host = PAY, path = "/"]) =>
    since(year, waysToAsk[way](`${namespace}/o`, host, "edge/bound", path)[0]);
  const WILDCARD = "*.example.com";

  test.for([
    [["Ingress"], ["root"]],
    [
      ["Ingress", PAY, "/a"],
      ["root with TLS", PAY, "/b"],
    ],
    [["HTTPRoute"], ["root"]],
    [["TLSRoute"], ["TLSRoute"], "older"],
    [["root"], ["root"], "older"],
    [["root"], ["Ingress", PAY, "/login"]],
    [["Ingress"], ["HTTPRoute", PAY, "/elsewhere"]],
    [["Ingress"], ["Ingress", PAY, "/login"]],
    [["Ingress"], ["Ingress"], "older"],
    [["Ingress"], ["Ingress with only TLS"]],
    [["HTTPRoute"], ["HTTPRoute", PAY, "/login"]],
    [["HTTPRoute"], ["HTTPRoute"], "older"],
    ...["root", "Ingress", "HTTPRoute"].flatMap((wildcard) =>
      ["root", "Ingress", "HTTPRoute"].map((exact) => [[wildcard, WILDCARD], [exact]]),
    ),
  ])(
    "an older %j and another namespace's %j each get a warning that names the other",
    ([first, second, winner]) => {
      const [older, younger] = [ask("pay", 2020, first), ask("evil", 2024, second)];
      const [taker, loser] = winner ? [older, younger] : [younger, older];
      const objects = [sharedGateway("edge/bound"), older, younger];
      const cluster = clusterOf(objects);
      expect(cluster.sharing(taker)).toEqual([`takes ${idOf(loser).replace("/", " ")}`]);
      expect(cluster.sharing(loser)).toEqual([`loses ${idOf(taker).replace("/", " ")}`]);

      const granted = clusterOf([...objects, hostGrant("both", [WILDCARD], ["pay", "evil"])]);
      expect([taker, loser].flatMap(granted.sharing)).toEqual([]);
    },
  );

  test("a route on a listener that a root displaces is warned too", () => {
    const [route, proxy] = [ask("pay", 2020, ["HTTPRoute"]), ask("evil", 2024, ["root"])];
    const cluster = clusterOf([sharedGateway("edge/bound", PAY), route, proxy]);
    expect([route, proxy].map(cluster.sharing)).toEqual([
      ["loses HTTPProxy evil/o"],
      ["takes HTTPRoute pay/o"],
    ]);
  });

  test.for([
    [
      "paths that do not overlap",
      ask("pay", 2020, ["Ingress", PAY, "/a"]),
      ask("evil", 2024, ["Ingress", PAY, "/ab"]),
    ],
    [
      "a wildcard route that keeps its path",
      ask("pay", 2020, ["HTTPRoute", WILDCARD, "/a"]),
      ask("evil", 2024, ["HTTPRoute", PAY, "/b"]),
    ],
    ["one namespace", ask("pay", 2020, ["root"]), ask("pay", 2024, ["Ingress", PAY, "/login"])],
    ["a default backend", ask("pay", 2020, ["default backend"]), ask("evil", 2024, ["root"])],
    [
      "the Gateway's own route",
      ask("edge", 2020, ["HTTPRoute"]),
      ask("evil", 2024, ["HTTPRoute", PAY, "/login"]),
    ],
    [
      "an include",
      serves("pay/r", PAY, { includes: [include("/c", "evil/c")] }),
      httpProxy("evil/c", { routes: [route("/", "app")] }),
    ],
  ])("there is no warning for %s", ([_title, ...objects]) => {
    expect(objects.flatMap(clusterOf([sharedGateway("edge/bound"), ...objects]).sharing)).toEqual([]);
  });

  test.for([
    ["paths on its host", PAY, (n) => ["Ingress", PAY, `/${n}`]],
    ["names under its wildcard", WILDCARD, (n) => ["Ingress", `n${n}.example.com`]],
  ])(
    "an object that loses many %s has five warnings, and one more loss costs the same",
    ([_title, host, asking]) => {
      const [small, large] = [20, 400].map((count) => {
        const loser = ask("pay", 2020, ["root", host]);
        const cluster = clusterOf([
          loser,
          ...Array.from({ length: count }, (_, n) => ask(`team-${n}`, 2024, asking(n))),
        ]);
        const before = cluster.offline.pipeline.graph.runs;
        const last = ask("zz", 2025, asking(999));
        cluster.offline.apply(last);
        expect(cluster.sharing(last)).toEqual(["takes HTTPProxy pay/o"]);
        expect(cluster.sharing(loser)).toHaveLength(5);
        return cluster.offline.pipeline.graph.runs - before;
      });
      expect(large).toBe(small);
    },
  );
});
