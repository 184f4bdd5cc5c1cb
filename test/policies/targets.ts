/* One RoutePolicy on a route of each API, each on a host of its own. */
import type { KubeObject } from "../cluster/api.ts";
import { GROUP, gatewayObject, parent, rule } from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, object, root, route } from "../cluster/objects.ts";
import type { Api } from "./client.ts";

/** The first is bound to the shared Envoys, and the second has its own. */
export const GATEWAYS = { shared: "edge/shared", own: "edge/own" };

export interface Target {
  readonly api: Api;
  readonly host: string;
  readonly object: KubeObject;
}

export interface AttachedPolicy {
  readonly policy: KubeObject;
  readonly targets: readonly Target[];
}

/** The namespace needs the Service `app` and the Secret `tls`. */
export function attachEverywhere(namespace: string, name: string, spec: object): AttachedPolicy {
  const key = `${namespace}/${name}`;
  const hostOf = (suffix: string) => `${namespace}-${name}-${suffix}.test`;
  const httpRoute = (api: Api, suffix: string, fields?: object): Target => {
    const host = hostOf(`${suffix}.gw`);
    const parentRefs = Object.values(GATEWAYS).map((gateway) => parent(gateway));
    const spec = { parentRefs, hostnames: [host], rules: [rule("/", "app", fields)] };
    return { api, host, object: gatewayObject("HTTPRoute", `${key}-${suffix}`, spec) };
  };
  const [proxyHost, ingressHost] = [hostOf("proxy"), hostOf("ingress")];
  const routes = [route("/", "app", { permitInsecure: true })];
  const tls = [{ hosts: [ingressHost], secretName: "tls" }];
  const extensionRef = { group: "bulkhead.dev", kind: "RoutePolicy", name };
  const targetRefs = [
    { group: "projectcontour.io", kind: "HTTPProxy", name },
    { group: "networking.k8s.io", kind: "Ingress", name },
    { group: GROUP, kind: "HTTPRoute", name: `${name}-target` },
  ];
  return {
    policy: object("bulkhead.dev/v1alpha1", "RoutePolicy", key, { spec: { targetRefs, ...spec } }),
    targets: [
      {
        api: "HTTPProxy",
        host: proxyHost,
        object: root(key, proxyHost, { tls: { secretName: "tls" }, routes }),
      },
      {
        api: "Ingress",
        host: ingressHost,
        object: ingress(key, ingressHost, [ingressPath("/", "app")], { tls }),
      },
      httpRoute("HTTPRoute", "target"),
      httpRoute("ExtensionRef", "filter", { filters: [{ type: "ExtensionRef", extensionRef }] }),
    ],
  };
}
