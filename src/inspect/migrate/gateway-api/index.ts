/* HTTPRoutes, RoutePolicies and Gateways for Ingresses. */
import { readIngress } from "../../../api/index.ts";
import type { Settings } from "../../../config/index.ts";
import { terminationWith } from "../../../dag/hosts/fallback-certificate.ts";
import { classOf } from "../../../dag/inputs/classes.ts";
import { ANY_HOST, broaderNames, compareText, namespaceOfId } from "../../../model/index.ts";
import type { Manifest } from "../../manifests/index.ts";
import { hostsIn, takesTraffic } from "../../view.ts";
import { type Converted, keyOf, type Original } from "../converted.ts";
import { sitesOf } from "./hosts.ts";
import { type GatewayName, Listeners } from "./listeners.ts";
import { RouteWriter } from "./routes.ts";
import { compileIngresses } from "./source.ts";
import { verify } from "./verify.ts";

export interface GatewayOptions {
  readonly settings: Settings;
  /** `namespace/name`. */
  readonly gateway?: string | undefined;
  readonly gatewayClass: string;
}

/** What Ingresses may refer to, or share a host with. */
const SURROUNDINGS = [
  "Service",
  "Secret",
  "ConfigMap",
  "TLSCertificateDelegation",
  "ExtensionService",
  "HTTPProxy",
];

/** Each class of Ingresses has an address of its own, perhaps a private one, and so gets a Gateway of its own. */
export function toGatewayApi(
  ingresses: readonly Original[],
  manifests: readonly Manifest[],
  options: GatewayOptions,
): Converted[] {
  const given = (...kinds: string[]): Manifest[] =>
    manifests.filter(({ raw }) => kinds.includes(String(raw.kind)));
  const namesOf = (kind: string): Set<string> => new Set(given(kind).map(({ raw }) => keyOf(raw)));
  const writer = new RouteWriter({ HTTPRoute: namesOf("HTTPRoute"), RoutePolicy: namesOf("RoutePolicy") });
  const classes = [...new Set(ingresses.map(classIn))];
  const gateways = classes.flatMap((className) => {
    const own = ingresses.filter((original) => classIn(original) === className);
    const listeners = new Listeners(gatewayFor(className, own, classes.length > 1, options));
    convert(own, given(...SURROUNDINGS), listeners, writer, options.settings);
    return listeners.objects().map((object) => ({ object, originals: own.slice(0, 1) }));
  });
  const results = [...gateways, ...writer.policies.values(), ...writer.routes];
  verify(results, given("Service", "Secret", "ConfigMap", "RoutePolicy"), options.settings);
  return results;
}

function classIn({ raw }: Original): string {
  const { metadata, className } = readIngress(raw);
  return className || classOf(metadata, undefined);
}

function gatewayFor(
  ingressClass: string,
  ingresses: readonly Original[],
  isOneOfSeveral: boolean,
  { gateway, gatewayClass }: GatewayOptions,
): GatewayName {
  const [first = "default", second] = new Set(ingresses.map(({ subject }) => namespaceOfId(subject.id)));
  const [namespace = second ? "default" : first, name] = gateway?.split("/") ?? [];
  const ofClass = ingressClass.toLowerCase().replace(/[^a-z0-9]+/g, "-") || "ingress";
  return {
    namespace,
    name: name ? `${name}${isOneOfSeveral ? `-${ofClass}` : ""}` : ofClass,
    className: gatewayClass,
  };
}

function convert(
  ingresses: readonly Original[],
  others: readonly Manifest[],
  listeners: Listeners,
  writer: RouteWriter,
  settings: Settings,
): void {
  const originals = new Map(ingresses.map((original) => [original.subject.id, original]));
  const hosts = [...hostsIn(compileIngresses(originals, others, settings), takesTraffic)]
    .map(([, host]) => host)
    .filter(({ members }) => members.some(({ object }) => originals.has(object)))
    .sort((a, b) => compareText(a.name, b.name));
  const names = new Set(hosts.map(({ name }) => name));
  for (const site of hosts.flatMap((host) => sitesOf(host, originals, terminationWith("", settings)))) {
    const { host, scheme, certificate } = site;
    // On one listener, a request that none of its host's rules match would go on to a wildcard's.
    const isApart = scheme === "https" || broaderNames(host).some((name) => name !== host && names.has(name));
    writer.add(site, (namespace) =>
      listeners.attach(namespace, scheme, isApart ? host : ANY_HOST, certificate),
    );
  }
}
