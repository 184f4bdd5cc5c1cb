/* An IngressRoute's matches are whole paths. An HTTPProxy's are relative to the prefix of its include. */
import { dequal } from "dequal";
import { stemOf } from "../../dag/hosts/paths.ts";
import { type FieldPath, objectId, quote, splitObjectId } from "../../model/index.ts";
import { type Converted, convertedFrom, type Original, unlessEmpty } from "./converted.ts";
import type { IngressRouteSpec, OldRoute, OldService } from "./ingress-route-schema.ts";

export interface IngressRoute {
  readonly original: Original;
  readonly spec: IngressRouteSpec;
}

/** The prefix that each object inherits, by its id. Empty for a root, and for an object that nothing delegates to. */
type Bases = ReadonlyMap<string, string>;

export function fromIngressRoutes(all: readonly IngressRoute[]): Converted[] {
  const delegatedPrefixes = new Map(all.map(({ original }) => [original.subject.id, [] as string[]]));
  const tcpDelegates = new Set(
    all.flatMap(({ original, spec }) =>
      spec.tcpproxy?.delegate ? targetOf(spec.tcpproxy.delegate, original) : [],
    ),
  );
  for (const { original, spec } of all) {
    for (const { delegate, match, services } of spec.routes ?? [])
      if (delegate && !services?.length) delegatedPrefixes.get(targetOf(delegate, original))?.push(match);
  }
  const bases = new Map(
    all.map(({ original: { subject }, spec }) => [
      subject.id,
      spec.virtualhost ? "" : baseOf(spec, delegatedPrefixes.get(subject.id) ?? []),
    ]),
  );
  return all.map((one) => {
    const { original, spec } = one;
    const { id } = original.subject;
    if (!spec.virtualhost && delegatedPrefixes.get(id)?.length === 0 && !tcpDelegates.has(id))
      original.warn(
        ["spec"],
        "nothing among the files delegates to it, so its paths stay whole",
        "migrate it together with its parent, or include it with no prefix",
      );
    return convertedFrom(original, "HTTPProxy", specOf(one, bases));
  });
}

function targetOf({ name, namespace }: NonNullable<OldRoute["delegate"]>, { subject }: Original): string {
  return objectId("IngressRoute", namespace || splitObjectId(subject.id).namespace, name);
}

function isUnder(path: string, prefix: string): boolean {
  return `${path}/`.startsWith(`${stemOf(prefix)}/`);
}

/** Picks the delegated prefix that covers the most routes. The longest wins a tie. */
function baseOf({ routes = [] }: IngressRouteSpec, prefixes: readonly string[]): string {
  const covered = (prefix: string): number => routes.filter(({ match }) => isUnder(match, prefix)).length;
  return stemOf(prefixes.toSorted((a, b) => covered(b) - covered(a) || b.length - a.length)[0] ?? "");
}

function conditionsFor(path: string, base: string): object[] | undefined {
  const prefix = path.slice(base.length);
  return prefix === "" ? undefined : [{ prefix }];
}

function specOf({ original, spec }: IngressRoute, bases: Bases): object {
  const base = bases.get(original.subject.id) ?? "";
  const [routes, includes]: [object[], object[]] = [[], []];
  for (const [index, route] of (spec.routes ?? []).entries()) {
    const at = ["spec", "routes", index];
    if (base !== "" && !isUnder(route.match, base)) {
      original.warn(
        [...at, "match"],
        `is left out, because it lies outside ${quote(base)}, which is all that was delegated`,
      );
    } else if (route.delegate && !route.services?.length) {
      const include = includeOf(route, base, bases, original, at);
      if (include && !includes.some((other) => dequal(other, include))) includes.push(include);
    } else {
      routes.push({ conditions: conditionsFor(route.match, base), ...routeOf(route, original, at) });
    }
  }
  return {
    virtualhost: virtualHostOf(spec, original),
    includes: unlessEmpty(includes),
    routes: unlessEmpty(routes),
    tcpproxy: tcpProxyOf(spec, original),
  };
}

function virtualHostOf({ virtualhost }: IngressRouteSpec, original: Original): object | undefined {
  if (virtualhost?.tls?.minimumProtocolVersion !== "1.1") return virtualhost;
  original.warn(
    ["spec", "virtualhost", "tls", "minimumProtocolVersion"],
    "becomes 1.2, the oldest that is supported",
  );
  return { ...virtualhost, tls: { ...virtualhost.tls, minimumProtocolVersion: "1.2" } };
}

function includeOf(
  { match, delegate, services: _none, ...unused }: OldRoute,
  base: string,
  bases: Bases,
  original: Original,
  at: FieldPath,
): object | undefined {
  for (const field of Object.keys(unused))
    original.warn([...at, field], "is left out: it does nothing on a route that delegates");
  const ofChild = delegate && bases.get(targetOf(delegate, original));
  if (ofChild === undefined)
    original.warn(
      [...at, "delegate"],
      `is not among the files; its paths must be written without ${quote(match)}`,
      "migrate the two together",
    );
  const prefix = ofChild ?? match;
  if (!isUnder(prefix, match))
    return original.warn(
      [...at, "delegate"],
      `is left out, because the routes of that object lie outside ${quote(match)}`,
    );
  return { ...delegate, conditions: conditionsFor(prefix, base) };
}

function routeOf(route: OldRoute, original: Original, at: FieldPath): object {
  const { services = [], delegate, prefixRewrite, timeoutPolicy, match: _match, ...unchanged } = route;
  if (delegate)
    original.warn([...at, "delegate"], "is left out: a route cannot both have services and delegate");
  const strategy = sharedBy(services, "strategy", original, at);
  return {
    services: services.map(serviceOf),
    ...unchanged,
    pathRewritePolicy: prefixRewrite ? { replacePrefix: [{ replacement: prefixRewrite }] } : undefined,
    timeoutPolicy: timeoutPolicy?.request ? { response: timeoutPolicy.request } : undefined,
    loadBalancerPolicy: strategy ? { strategy } : undefined,
    healthCheckPolicy: sharedBy(services, "healthCheck", original, at),
  };
}

function serviceOf({ name, port, weight, validation }: OldService): object {
  return { name, port, weight, validation };
}

/** An HTTPProxy sets this field once for a whole route, so the first service's value is used. */
function sharedBy<Field extends "strategy" | "healthCheck">(
  services: readonly OldService[],
  field: Field,
  original: Original,
  at: FieldPath,
): OldService[Field] | undefined {
  const first = services.find((service) => service[field]);
  for (const [index, service] of services.entries()) {
    if (first && !dequal(service[field], first[field]))
      original.warn(
        [...at, "services", index, field],
        `becomes that of Service ${first.name}, because all the services of a route share one`,
      );
  }
  return first?.[field];
}

function tcpProxyOf({ tcpproxy }: IngressRouteSpec, original: Original): object | undefined {
  if (!tcpproxy) return undefined;
  const [at, { services = [], delegate }] = [["spec", "tcpproxy"], tcpproxy];
  const strategy = sharedBy(services, "strategy", original, at);
  const { path, host: _host, ...timing } = sharedBy(services, "healthCheck", original, at) ?? {};
  if (path !== undefined)
    original.warn(
      [...at, "services"],
      "loses its health check's path and host: a TCP proxy's check only connects",
    );
  return {
    services: unlessEmpty(services.map(serviceOf)),
    include: delegate,
    loadBalancerPolicy: strategy ? { strategy } : undefined,
    healthCheckPolicy: path === undefined ? undefined : timing,
  };
}
