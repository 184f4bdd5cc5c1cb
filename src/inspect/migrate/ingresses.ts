/* Ingresses share a host freely. HTTPProxies need one root for it, which includes the other namespaces. */
import { dequal } from "dequal";
import { secretReference } from "../../dag/ingress/tls.ts";
import { hostWideIn } from "../../dag/ingress/unsupported.ts";
import { classOf } from "../../dag/inputs/classes.ts";
import {
  compareMatches,
  compareText,
  coveringNames,
  describeObject,
  everyRequest,
  isWildcard,
  type PathMatch,
} from "../../model/index.ts";
import { pathMeets } from "../explain/match.ts";
import {
  type Converted,
  contourType,
  converted,
  keptAnnotations,
  unlessEmpty,
  unusedName,
  warnOfCertManager,
} from "./converted.ts";
import type { Entry, ReadIngress } from "./ingress-paths.ts";

/** `usedNames` has the `namespace/name` of each HTTPProxy so far. The new names are added to it. */
export function fromIngresses(all: readonly ReadIngress[], usedNames: Set<string>): Converted[] {
  const byHost = new Map<string, ReadIngress[]>();
  for (const one of all.toSorted(byAge)) {
    const hosts = new Set(one.entries.map(({ host }) => host));
    for (const host of hosts) byHost.set(host, [...(byHost.get(host) ?? []), one]);
    warnOfLosses(one, hosts);
  }
  return [...byHost].flatMap(([host, ingresses]) => proxiesFor(host, ingresses, usedNames));
}

function byAge({ ingress: a, original: x }: ReadIngress, { ingress: b, original: y }: ReadIngress): number {
  return (
    compareText(a.metadata.creationTimestamp || "~", b.metadata.creationTimestamp || "~") ||
    compareText(x.subject.id, y.subject.id)
  );
}

function warnOfLosses({ original, ingress, isForNginx }: ReadIngress, hosts: ReadonlySet<string>): void {
  const className = classOf(ingress.metadata, ingress.className);
  if (isForNginx && className && hosts.size > 0)
    original.warn(
      [],
      `loses its class ${className}, and with it ingress-nginx's address, ConfigMap and defaults, such as HSTS and the limit on bodies`,
      "set ingressClassName if it must not be served at Bulkhead's default address",
    );
  warnOfCertManager(original, "HTTPProxies");
  const covered = new Set([...hosts].flatMap(listedAs));
  for (const [index, { hosts: names, secretName }] of ingress.tls.entries()) {
    if (!secretName) original.warn(["spec", "tls", index], "is left out: it needs a secretName");
    else if (names.length === 0 && secretName !== secretForAnyHost(ingress))
      original.warn(["spec", "tls", index], "is left out: it needs hosts");
    for (const name of names.filter((one) => !covered.has(one)))
      original.warn(["spec", "tls", index], `is left out for ${name}, which has no path here`);
  }
}

/** The names in `tls` that give the host a certificate, the best first. */
function listedAs(host: string): string[] {
  return coveringNames(host).slice(0, isWildcard(host) ? 1 : 2);
}

function secretForAnyHost({ tls }: ReadIngress["ingress"]): string | undefined {
  return tls.find(({ hosts, secretName }) => secretName && hosts.length === 0)?.secretName;
}

function tlsOf({ ingress }: ReadIngress, host: string): object | undefined {
  const { tls, metadata } = ingress;
  const [secretName = secretForAnyHost(ingress)] = listedAs(host).flatMap(
    (name) => tls.findLast((entry) => entry.secretName && entry.hosts.includes(name))?.secretName ?? [],
  );
  const version = (bound: string): string | undefined =>
    metadata.annotations[`projectcontour.io/tls-${bound}-protocol-version`];
  if (!secretName) return undefined;
  return {
    secretName: secretReference(secretName, metadata),
    minimumProtocolVersion: version("minimum"),
    maximumProtocolVersion: version("maximum"),
  };
}

function proxiesFor(host: string, ingresses: readonly ReadIngress[], usedNames: Set<string>): Converted[] {
  const [owner] = [...ingresses.filter((source) => tlsOf(source, host)), ...ingresses];
  if (!owner) return [];
  const [tls, className] = [tlsOf(owner, host), classIn(owner)];
  for (const source of ingresses) {
    const decider = describeObject(owner.original.subject.id);
    if (tlsOf(source, host) && !dequal(tlsOf(source, host), tls))
      source.original.warn(["spec", "tls"], `is left out for ${host}, whose TLS ${decider} decides`);
    if (classIn(source) !== className) source.original.warn([], `takes the class of ${decider} on ${host}`);
  }
  const routes = routesOn(host, ingresses, Boolean(tls));
  if (routes.length === 0) return [];
  // An include of an object with no routes would answer 502.
  const present = [
    ...new Set([owner, ...ingresses.filter((one) => routes.some(({ source }) => source === one))]),
  ];
  const parts = [...new Set(present.map(({ ingress }) => ingress.metadata.namespace))].map((namespace) => {
    const members = present.filter(({ ingress }) => ingress.metadata.namespace === namespace);
    return { namespace, members, name: freeName(members[0] ?? owner, host, usedNames) };
  });
  return parts.map(({ members, name }, index) => {
    const includes = parts.slice(1).map((part) => ({ name: part.name, namespace: part.namespace }));
    const spec = {
      ingressClassName: className,
      ...(index === 0 && { virtualhost: { fqdn: host, tls }, includes: unlessEmpty(includes) }),
      routes: routes.flatMap(({ source, route }) => (members.includes(source) ? route : [])),
    };
    const originals = members.map(({ original }) => original);
    return converted(contourType("HTTPProxy"), name, spec, originals, keptAnnotations(originals));
  });
}

/** Bulkhead serves no HTTPProxy of ingress-nginx's class. */
function classIn({ ingress, isForNginx }: ReadIngress): string | undefined {
  return (!isForNginx && classOf(ingress.metadata, ingress.className)) || undefined;
}

/** The Ingress's name, followed by the host if it has several hosts, and by a number if the name is in use. */
function freeName(
  { ingress: { metadata }, entries }: ReadIngress,
  host: string,
  usedNames: Set<string>,
): string {
  const hasSeveral = entries.some((entry) => entry.host !== host);
  const wanted = hasSeveral ? `${metadata.name}-${host.replace("*", "any")}` : metadata.name;
  return unusedName(wanted, metadata.namespace, usedNames);
}

/** The host's routes in the order that they are tried, without those that no request can reach. */
function routesOn(
  host: string,
  ingresses: readonly ReadIngress[],
  hasTls: boolean,
): { source: ReadIngress; route: object }[] {
  const asMatch = ({ match }: Entry): typeof everyRequest => ({ ...everyRequest, path: match });
  const ranked = ingresses
    .flatMap((source) =>
      source.entries.flatMap((entry) =>
        entry.host === host && canConvert(source, entry, hasTls) ? { source, entry } : [],
      ),
    )
    .sort((a, b) => compareMatches(asMatch(a.entry), asMatch(b.entry)));
  const regexes = ranked.flatMap(({ entry }) => (entry.match.kind === "regex" ? asMatch(entry) : []));
  const closed = new Set(
    ingresses.flatMap(({ ingress: { metadata } }) =>
      hostWideIn(metadata.annotations) ? metadata.namespace : [],
    ),
  );
  const seen = new Set<string>();
  return ranked.flatMap(({ source, entry }) => {
    const conditions = conditionsFor(entry.match, (path) =>
      regexes.some((regex) => pathMeets(regex, path)),
    ).filter((one) => !seen.has(JSON.stringify(one)));
    for (const condition of conditions) seen.add(JSON.stringify(condition));
    if (conditions.length === 0)
      source.original.warn(entry.at, "is left out, because another path has all its requests");
    const permitInsecure = (hasTls && source.plain === "serve" && !source.redirectsWithTls) || undefined;
    const route =
      source.isHeld || closed.has(source.ingress.metadata.namespace) ? held(source, entry) : entry.route;
    return conditions.map((condition) => ({
      source,
      route: { conditions: [condition], ...route, permitInsecure },
    }));
  });
}

/** The path keeps its match, or a broader route would serve it unprotected. */
function held({ original }: ReadIngress, { at }: Entry): object {
  original.fail(
    at,
    "answers 503, because its access control cannot be converted",
    "write that, and the services",
  );
  return { directResponsePolicy: { statusCode: 503 } };
}

/** An HTTPProxy's prefix does not end at a segment, so `/app` would match `/apple` too. */
function conditionsFor({ kind, value }: PathMatch, isTakenByRegex: (path: string) => boolean): object[] {
  if (kind !== "segments") return [{ [kind]: value }];
  return [...(isTakenByRegex(value) ? [] : [{ exact: value }]), { prefix: `${value}/` }];
}

/** Leaves out an HTTPS-only path of a host without TLS, which would otherwise be served over plain HTTP. */
function canConvert({ plain, original }: ReadIngress, { at }: Entry, hasTls: boolean): boolean {
  if (plain === "refuse" && hasTls)
    original.warn(at, "redirects plain HTTP to HTTPS, where the Ingress gave 404");
  if (plain === "serve" || hasTls) return true;
  const message = "is left out: it must not be served over plain HTTP, and its host has no TLS";
  return original.warn(at, message, "keep an Ingress for it") ?? false;
}
