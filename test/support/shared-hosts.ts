/* One host that many objects share, in each way that the three APIs offer. */
import { createCa } from "../../src/pki/issue.ts";
import {
  gateway,
  gatewayClass,
  httpRoute,
  httpsListener,
  listener,
  rule,
} from "../cluster/gateway-objects.ts";
import {
  child,
  endpointSlice,
  httpProxy,
  include,
  ingress,
  ingressPath,
  route,
  service,
  site,
  tlsSecret,
} from "../cluster/objects.ts";

export const HOST = "shared.example.com";
const ALLOW_LIST = [{ source: "Peer", cidr: "127.0.0.0/8" }];
const TLS = { tls: { secretName: "tls" } };
const secret = tlsSecret("edge/tls", await createCa("edge"));

export const keyOf = (n: number) => `team-${n % 50}/app-${n}`;
export const range = (size: number) => Array.from({ length: size }, (_, n) => n);

/** What an edit can change in the object numbered `n`. */
export interface Edit {
  readonly path?: string;
  readonly backend?: string;
  readonly metadata?: object;
}

const routeOf = (n: number, { path = "", backend = `app-${n}` }: Edit, fields = {}) =>
  route(`/app-${n}${path}`, backend, fields);
const root = (virtualhost: object, more: object) =>
  site("edge/site", HOST, virtualhost, [route("/", "home")], more);
const openRoot = (virtualhost = {}) => root(virtualhost, { allowChildren: [{ namespaces: ["*"] }] });
const attached = (n: number, edit: Edit) => child(keyOf(n), ["edge/site"], { routes: [routeOf(n, edit)] });
const asIngress = (n: number, { path = "", backend = `app-${n}` }: Edit) =>
  ingress(keyOf(n), HOST, [ingressPath(`/app-${n}${path}`, backend)]);

const layouts = {
  includes: {
    shared: (size: number) => [
      root({}, { includes: range(size).map((n) => include(`/app-${n}`, keyOf(n))) }),
    ],
    object: (n: number, { path = "/", backend = `app-${n}` }: Edit) =>
      httpProxy(keyOf(n), { routes: [route(path, backend)] }),
  },
  "attached children on HTTPS": { shared: () => [openRoot(TLS)], object: attached },
  "children told apart by a header, under an IP filter": {
    shared: () => [openRoot({ ...TLS, ipAllowPolicy: ALLOW_LIST })],
    object: (n: number, { path = "/", backend = `app-${n}` }: Edit) => {
      const conditions = [{ prefix: path }, { header: { name: "x-app", exact: `app-${n}` } }];
      // One child with a list of its own makes the others the less protected.
      const ipAllowPolicy = n === 0 ? [{ source: "Peer", cidr: "127.0.0.1/32" }] : undefined;
      return child(keyOf(n), ["edge/site"], { routes: [route("", backend, { conditions, ipAllowPolicy })] });
    },
  },
  "children that each protect a path": {
    shared: () => [openRoot()],
    object: (n: number, edit: Edit) =>
      child(keyOf(n), ["edge/site"], {
        routes: [
          routeOf(n, { path: "/", ...edit }),
          route(`/app-${n}/admin`, `app-${n}`, { ipAllowPolicy: ALLOW_LIST }),
        ],
      }),
  },
  Ingresses: { shared: () => [ingress("edge/site", HOST, [ingressPath("/", "home")])], object: asIngress },
  "Ingresses under a root with TLS": { shared: () => [openRoot(TLS)], object: asIngress },
  "HTTPRoutes on a Gateway's own Envoys": {
    shared: () => [
      gatewayClass("bulkhead"),
      gateway("edge/g", { listeners: [listener("HTTP", 80), httpsListener(HOST, "tls")] }),
      httpRoute("edge/site", "edge/g", HOST, [rule("/", "home")]),
    ],
    object: (n: number, { path = "", backend = `app-${n}` }: Edit) =>
      httpRoute(keyOf(n), "edge/g", HOST, [rule(`/app-${n}${path}`, backend)]),
  },
};

export const sharedHosts = Object.entries(layouts).map(([layout, { shared, object }]) => {
  const objectAt = (n: number, edit: Edit = {}) => {
    const plain = object(n, edit);
    return { ...plain, metadata: { ...plain.metadata, uid: `uid-${n}`, ...edit.metadata } };
  };
  const backends = (key: string) => [service(key), endpointSlice(key, ["10.0.0.1"], 8080)];
  return {
    layout,
    objectAt,
    cluster: (size: number) => [
      secret,
      ...backends("edge/home"),
      ...shared(size),
      ...range(size).flatMap((n) => [...backends(keyOf(n)), objectAt(n)]),
    ],
  };
});
