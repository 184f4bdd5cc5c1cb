/* An Ingress of one of `ingressNginx.classes`, as routes. */
import { type Ingress, objectKey } from "../../../api/index.ts";
import { endsStep, type Steps } from "../../../incremental/index.ts";
import {
  type Action,
  asHeld,
  CRASH_MESSAGE,
  type CrashListener,
  error,
  type Forward,
  isWildcard,
  type Member,
  objectId,
  type Problem,
  type Route,
  refOf,
  uniqueProblems,
  warning,
} from "../../../model/index.ts";
import type { Context } from "../../context.ts";
import { Findings } from "../../findings.ts";
import type { IngressOnHost } from "../../hosts/ingresses.ts";
import {
  bytesOf,
  copiesOf,
  countInstructions,
  expandedSize,
  MAX_SIZE,
  sumOf,
  TOO_LARGE,
} from "../../hosts/size.ts";
import { clientRequirement, Invalid } from "../../policy/layer.ts";
import { policiesOfObject } from "../../policy/route-policies.ts";
import { type CompiledIngress, memberOfIngress } from "../compile.ts";
import { sizeOfRoutes } from "../size.ts";
import { outcomeOf, parseFamilies, reportSupport } from "./annotations.ts";
import type { PlainBackendAt } from "./auth/plain-backends.ts";
import { type Canaries, withCanary } from "./canaries.ts";
import { readCertificates } from "./certificates.ts";
import { nginxConfigIn } from "./config.ts";
import type { Location, NginxContext } from "./family.ts";
import { hostsOf, locationsOf, type WrittenLocation } from "./locations.ts";
import { otherNamesOf, redirectTo, withAliases } from "./other-names.ts";
import { passthroughsOf } from "./passthrough.ts";
import { heldRouteOf, routesOf } from "./routes.ts";
import { laterNameFirst, type ServerOf } from "./servers.ts";
import { readerOf } from "./table.ts";
import { BEHIND_PROXIES, REQUEST_VARIABLES, withConstants } from "./variables.ts";

/** What compiling one Ingress may know of the others. */
interface OtherIngresses {
  readonly serverOf: ServerOf;
  readonly canaries: Canaries;
  readonly plainBackendAt: PlainBackendAt;
}

export function* compileNginxIngress(
  ingress: Ingress,
  general: Context,
  { serverOf, canaries, plainBackendAt }: OtherIngresses,
  onCrash: CrashListener,
): Steps<CompiledIngress> {
  const { metadata } = ingress;
  const ofCanary = canaries.outcomeOf(general.read, objectKey(metadata.namespace, metadata.name));
  if (ofCanary)
    return {
      object: refOf("Ingress", metadata),
      byHost: new Map(),
      problems: ofCanary.problems,
      canary: ofCanary,
    };
  const context: NginxContext = {
    config: nginxConfigIn(general),
    name: metadata.name,
    plainBackendAt: (host, path) => plainBackendAt(general.read, metadata.namespace, host, path),
    ...general,
  };
  const member = memberOfIngress(metadata, laterNameFirst(metadata));
  const annotations = readerOf(metadata.annotations, context.config.defaults);
  reportSupport(metadata.annotations, annotations);
  const effects = parseFamilies(annotations, context);
  const { aliases, redirected } = otherNamesOf(ingress, annotations, context, serverOf);
  const locations = withAliases(locationsIn(ingress, context, serverOf), aliases);
  const hosts = [...hostsOf(ingress), ...aliases.keys(), ...redirected.keys()];

  const routes = new Map<string, Route[]>(hosts.map((host) => [host, []]));
  const built = yield* withinSize(locations, (location) => {
    const canary = location.backend && canaries.of(context, member.object, location.backend);
    const build = (one: Location): Route[] => routesOf(one, member, effects, context);
    return contained(location, member, onCrash, () => withCanary(location, canary, build));
  });
  if (!built)
    annotations.findings.error("SpecError/TooLarge", `on each of its paths, the Ingress ${TOO_LARGE}`);
  for (const [index, location] of locations.entries()) {
    const onHost = routes.get(location.host) ?? [];
    if (built || !isWildcard(location.host))
      onHost.push(...(built?.[index] ?? [heldRouteOf(location, member)]));
    // One held route stands for all the paths of a wildcard, which is in every shard.
    else if (onHost.length === 0) onHost.push(heldRouteOf({ ...location, path: "/" }, member));
  }
  for (const [name, host] of redirected) routes.set(name, [redirectTo(host, member, context)]);
  const passthroughs = passthroughsOf(locations, annotations, context);
  const routePolicies = policiesOfObject(member.object, context);
  const copies = sumOf([...routes], ([host, own]) => own.length * copiesOf(host));

  const { problems, fault, hostWideAnnotation } = outcomeOf(annotations);
  const certificates = readCertificates(ingress, hosts, context);
  const onHost = (host: string, own: readonly Route[]): IngressOnHost => ({
    member,
    routes: fault ? own.map((route) => closed(route, fault)) : own,
    tls: certificates.byHost.get(host),
    withoutTls: undefined,
    size: isWildcard(host) ? sizeOfRoutes(own) : 0,
    maxInheritedSize: MAX_SIZE / routes.size,
    isTlsUsedElsewhere: false,
    hostWideAnnotation,
    mayPermitInsecure: context.limits.features.permitInsecure,
    routePolicies,
    copies,
    nginx: passthroughs.has(host)
      ? { ...effects.onHost, passthrough: passthroughs.get(host) }
      : effects.onHost,
  });
  const byHost = new Map([...routes].map(([host, own]) => [host, onHost(host, own)]));
  const ofRoutes = [...byHost.values()].flatMap((one) => one.routes).flatMap((route) => route.problems);
  return {
    object: refOf("Ingress", metadata),
    byHost,
    problems: uniqueProblems([
      ...problems,
      ...certificates.problems,
      ...ofRoutes,
      ...unusedDefaultBackend(ingress, locations),
    ]),
  };
}

function locationsIn(ingress: Ingress, context: NginxContext, serverOf: ServerOf): Location[] {
  const { read, namespace, name, config } = context;
  const id = objectId("Ingress", namespace, name);
  const complete = ({ at, ...written }: WrittenLocation): Location => ({
    server: serverOf(read, namespace, written.host),
    skipsAuth: config.noAuthLocations.some((prefix) => written.path.startsWith(prefix)),
    variables: withConstants(config.realIp ? BEHIND_PROXIES : REQUEST_VARIABLES, {
      namespace,
      ingress_name: name,
      service_name: written.backend?.name ?? "",
      service_port: String(written.backend?.port ?? ""),
      ...(!isWildcard(written.host) && { server_name: written.host, host: written.host }),
    }),
    findings: new Findings(at),
    ...written,
  });
  return [...locationsOf(ingress, (host) => serverOf(read, namespace, host).oldest === id)].map(complete);
}

/** About what the forwarded headers and the redirects of one route take. */
const BYTES_PER_ROUTE = 1500;

/** Returns the routes of each location, or undefined as soon as they are too large. */
function* withinSize(
  locations: readonly Location[],
  build: (location: Location) => Route[],
): Steps<Route[][] | undefined> {
  const built: Route[][] = [];
  let size = 0;
  for (const location of locations) {
    const routes = build(location);
    const instructions = yield* countInstructions(routes.flatMap(regexesOf));
    const bytes = sumOf(
      routes,
      ({ match, action, policy }) =>
        (BYTES_PER_ROUTE + bytesOf([match, action, policy])) * (1 + pinsOf(action).length),
    );
    size += expandedSize({ bytes, instructions }, copiesOf(location.host));
    if (size > MAX_SIZE) return undefined;
    if (endsStep(built.push(routes))) yield;
  }
  return built;
}

/** Envoy gets one more route for each. */
function pinsOf(action: Action): NonNullable<Forward["pins"]> {
  return (action.kind === "forward" && action.pins) || [];
}

function regexesOf({ match: { path, headers }, action, policy }: Route): (string | undefined)[] {
  const tests = [path, ...headers, ...pinsOf(action).map(({ header }) => header)].flatMap(
    ({ kind, value }) => (kind === "regex" ? value : []),
  );
  return [...tests, policy.rewrite?.regex?.pattern];
}

function contained(
  location: Location,
  member: Member,
  onCrash: CrashListener,
  build: () => Route[],
): Route[] {
  try {
    return build();
  } catch (cause) {
    onCrash(member.object, cause);
    const problem = error("SpecError/InternalError", location.findings.path, CRASH_MESSAGE);
    return [{ ...heldRouteOf(location, member), problems: [problem] }];
  }
}

function closed(route: Route, fault: Problem): Route {
  const { message } = Invalid.at(fault.at, "this Ingress");
  const problems = route.isAlias ? [] : [warning("RouteError/HostNotServing", route.at, message)];
  return {
    ...asHeld(route),
    problems: [...route.problems, ...problems],
    // So that no other Ingress can serve a path below one whose access control is invalid.
    requirements: [clientRequirement("access control", { invalid: route.member.object })],
  };
}

function unusedDefaultBackend({ defaultPath }: Ingress, locations: readonly Location[]): Problem[] {
  if (!defaultPath || locations.some(({ isHostRoot, path }) => isHostRoot || path === "/")) return [];
  const message =
    "is not used: beside rules it serves only the named hosts on which this Ingress is the oldest";
  return [warning("SpecError/IgnoredField", ["spec", "defaultBackend"], message)];
}
