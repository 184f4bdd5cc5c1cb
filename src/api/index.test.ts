import fc from "fast-check";
import { expect, test } from "vitest";
import {
  readDelegation,
  readEndpointSlice,
  readHTTPProxy,
  readLoadBalancer,
  readSecret,
  readService,
} from "./index.ts";

test("a Service keeps its ports and our annotations", () => {
  const service = readService({
    metadata: {
      namespace: "shop",
      name: "web",
      resourceVersion: "7",
      annotations: { "projectcontour.io/max-requests": "9", other: "x" },
    },
    spec: {
      clusterIP: "10.0.0.1",
      ports: [
        { port: 80, targetPort: 8080 },
        { name: "dns", port: 53, protocol: "UDP", appProtocol: "dns" },
      ],
    },
  });
  expect(service).toStrictEqual({
    namespace: "shop",
    name: "web",
    type: "ClusterIP",
    clusterIP: "10.0.0.1",
    annotations: { "projectcontour.io/max-requests": "9" },
    ports: [
      { name: "", port: 80, protocol: "TCP" },
      { name: "dns", port: 53, protocol: "UDP", appProtocol: "dns" },
    ],
  });
  const external = { type: "ExternalName", externalName: "a.test" };
  expect(readService({ spec: external })).toMatchObject(external);
});

test("a load balancer's addresses come from the Service's status", () => {
  const ingress = [
    { ip: "192.0.2.1", ipMode: "VIP", ports: [{ port: 80, protocol: "TCP" }] },
    { hostname: "a" },
  ];
  expect(readLoadBalancer({ status: { loadBalancer: { ingress } } })).toStrictEqual(ingress);
  expect(readLoadBalancer({ status: { loadBalancer: {} } })).toEqual([]);
});

test("an EndpointSlice keeps the first address of each ready endpoint, sorted", () => {
  const slice = readEndpointSlice({
    metadata: { namespace: "shop", labels: { "kubernetes.io/service-name": "web" } },
    addressType: "IPv4",
    ports: [{ name: "http", port: 8080 }, { name: "numberless" }],
    endpoints: [
      { addresses: ["10.0.0.3", "10.0.0.9"], conditions: { ready: true } },
      { addresses: ["10.0.0.2"], conditions: { ready: false, serving: true } },
      { addresses: ["10.0.0.1"], conditions: { ready: null } },
      { addresses: ["10.0.0.4"] },
      { addresses: [] },
    ],
  });
  expect(slice).toStrictEqual({
    namespace: "shop",
    service: "web",
    addressType: "IPv4",
    ports: [{ name: "http", port: 8080, protocol: "TCP" }],
    addresses: ["10.0.0.1", "10.0.0.3", "10.0.0.4"],
  });
  expect(readEndpointSlice({ ports: null, endpoints: null })).toMatchObject({
    service: undefined,
    ports: [],
  });
});

test("a Secret keeps only what TLS uses, decoded", () => {
  const data = { "tls.crt": btoa("crt"), "tls.key": btoa("key"), "ca.crt": "", password: btoa("no") };
  expect(readSecret({ type: "kubernetes.io/tls", data })).toStrictEqual({
    type: "kubernetes.io/tls",
    data: { "tls.crt": "crt", "tls.key": "key", "ca.crt": "" },
  });
});

test("a delegation that cannot be read grants nothing, and the others stand", () => {
  const good = { secretName: "b", targetNamespaces: ["shop"] };
  const delegations = [{ secretName: "a", targetNamespaces: "*" }, good];
  expect(readDelegation({ metadata: { namespace: "certs" }, spec: { delegations } })).toStrictEqual({
    namespace: "certs",
    delegations: [good],
  });
});

const knownName = fc.constantFrom(
  ..."metadata annotations labels spec status data tls.crt ports port endpoints addresses conditions".split(
    " ",
  ),
  ..."delegations loadBalancer ingress virtualhost fqdn tls routes services __proto__".split(" "),
);

test.for([readDelegation, readEndpointSlice, readHTTPProxy, readLoadBalancer, readSecret, readService])(
  "$name takes any JSON without throwing",
  (read) => {
    const anything = fc.anything({ key: knownName, maxDepth: 5, maxKeys: 8 });
    fc.assert(
      fc.property(anything, (raw) => typeof read(raw) === "object"),
      { seed: 1, numRuns: 300 },
    );
  },
);
