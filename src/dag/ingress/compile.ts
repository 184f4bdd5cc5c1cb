import type { Ingress, IngressPath, ObjectMeta } from "../../api/index.ts";
import { endsStep, mapInSteps, type Steps } from "../../incremental/index.ts";
import type { Policy } from "../../model/index.ts";
import {
  ANY_HOST,
  CRASH_MESSAGE,
  type CrashListener,
  everyRequest,
  type Forward,
  isDefaultBackend,
  isWildcard,
  type Member,
  type ObjectRef,
  objectId,
  type PathMatch,
  type Problem,
  quote,
  type Route,
  refOf,
  unavailable,
  warning,
} from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import type { IngressOnHost } from "../hosts/ingresses.ts";
import { firstMember } from "../hosts/members.ts";
import { copiesOf, MAX_SIZE, sumOf, TOO_LARGE } from "../hosts/size.ts";
import { ANNOTATIONS } from "../inputs/options.ts";
import { boundTimeout } from "../limits.ts";
import { fitsOnRoutes } from "../policy/ip-filter.ts";
import { clientRequirement, Invalid } from "../policy/layer.ts";
import { policiesOfObject } from "../policy/route-policies.ts";
import { readBackend } from "../refs/backends.ts";
import {
  ALLOW_HTTP,
  type ParsedAnnotations,
  readAnnotations,
  warnOfUnknownWebsocketPaths,
} from "./annotations.ts";
import { addDefaultBackend, copiesOfDefaultBackend } from "./default-backend.ts";
import type { CanaryOutcome } from "./nginx/canaries.ts";
import type { IngressOptions } from "./parser.ts";
import { longerPrefixesLast, pathsOf, readMatch, ruleHostsOf } from "./paths.ts";
import { excessIn, sizeOfRoutes } from "./size.ts";
import { assignTls, readTlsEntries, unusedEntries } from "./tls.ts";
import { hostWideIn } from "./unsupported.ts";

export interface CompiledIngress {
  readonly object: ObjectRef;
  /** By the host's name. */
  readonly byHost: ReadonlyMap<string, IngressOnHost>;
  /** The problems that do not depend on what else is on its hosts. */
  readonly problems: readonly Problem[];
  /** Set for a canary of ingress-nginx, which is on no host itself. */
  readonly canary?: CanaryOutcome;
}

export function* compileIngress(
  ingress: Ingress,
  context: Context,
  onCrash: CrashListener,
): Steps<CompiledIngress> {
  const { annotations } = ingress.metadata;
  const member = memberOfIngress(ingress.metadata);
  const paths = [...pathsOf(ingress)];
  const tlsEntries = readTlsEntries(ingress, context);
  const ruleHosts = ruleHostsOf(ingress);
  const tls = assignTls(tlsEntries, ruleHosts);
  const ownHosts = new Set([
    ...[...tls.byHost.keys()].filter((host) => !tls.usedWildcards.has(host)),
    ...ruleHosts,
  ]);
  const withCopies = [...paths, ...copiesOfDefaultBackend(ingress, ownHosts)];
  const ofAnnotations = new Findings(ANNOTATIONS);
  const options = withinSize(
    readAnnotations(annotations, context, ofAnnotations),
    withCopies.map(([host]) => host),
    ofAnnotations,
  );
  warnOfUnknownWebsocketPaths(
    options,
    paths.map(([, , { path }]) => path),
    ofAnnotations,
  );

  const routes = new Map<string, Route[]>([...tls.byHost.keys(), ...ruleHosts].map((host) => [host, []]));
  const excess = yield* excessIn(withCopies, options.policy);
  for (const [index, [host, at, path]] of longerPrefixesLast(paths).entries()) {
    if (endsStep(index)) yield;
    // One held route stands for all the paths of such a host.
    if (excess.holdsHost(host) && routes.get(host)?.length) continue;
    const findings = new Findings(at);
    const fault = excess.faultOf(host, path);
    const match = fault
      ? findings.at("path").error("SpecError/TooLarge", fault)
      : readMatch(path, findings.at("path"));
    const route = readPath(match, policyOf(path, options), member, options, findings, () => {
      try {
        return readForward(path, options, context, findings);
      } catch (cause) {
        onCrash(member.object, cause);
        return findings.error("SpecError/InternalError", CRASH_MESSAGE);
      }
    });
    // Of equal matches the last one written is tried first.
    const onHost = routes.get(host) ?? [];
    onHost.unshift(route);
    routes.set(host, onHost);
  }
  const problems = [ofAnnotations, ...tlsEntries, ...[...routes.values()].flat()].flatMap(
    (one) => one.problems,
  );
  problems.push(...unusedEntries(tlsEntries, tls));
  addDefaultBackend(routes, ownHosts);
  const hostWideAnnotation = hostWideIn(annotations);
  const routePolicies = policiesOfObject(member.object, context);
  const copies = sumOf(withCopies, ([host]) => copiesOf(host));
  const ingressOn = (host: string, own: readonly Route[]): IngressOnHost => ({
    member,
    routes: own,
    routePolicies,
    copies,
    tls: tls.byHost.get(host),
    withoutTls:
      options.plainHttp === "refuse" && (host !== ANY_HOST || tls.byHost.size === 0)
        ? servedNowhere(host)
        : undefined,
    size: isWildcard(host) ? sizeOfRoutes(own) : 0,
    maxInheritedSize: MAX_SIZE / routes.size,
    isTlsUsedElsewhere: tls.usedWildcards.has(host) && own.length === 0,
    hostWideAnnotation,
    mayPermitInsecure: context.limits.features.permitInsecure,
  });
  return {
    object: refOf("Ingress", ingress.metadata),
    byHost: new Map(yield* mapInSteps([...routes], ([host, own]) => [host, ingressOn(host, own)] as const)),
    problems,
  };
}

/** It ranks like an attached child that is younger than any other. `trail` breaks a tie in age. */
export function memberOfIngress(metadata: ObjectMeta, trail?: string): Member {
  const { namespace, name, generation, creationTimestamp } = metadata;
  const id = objectId("Ingress", namespace, name);
  return {
    ...firstMember(id, generation),
    // "~" sorts after every date.
    attachment: { namespace, prefix: "/", since: `~${creationTimestamp}`, trail: trail ?? id },
  };
}

function servedNowhere(host: string): Problem {
  const subject = host === ANY_HOST ? "a rule without a host" : quote(host);
  return warning(
    "TLSError/TLSConfigNotValid",
    [...ANNOTATIONS, ALLOW_HTTP],
    `refuses plain HTTP, and ${subject} has no TLS, so it gets no requests; add spec.tls or remove the annotation`,
  );
}

/** The source ranges are copied to the route of each path. */
function withinSize(
  options: ParsedAnnotations,
  hostOfEachPath: readonly string[],
  findings: Findings,
): ParsedAnnotations {
  const { ipFilter, ...policy } = options.policy;
  if (!ipFilter || fitsOnRoutes(ipFilter, sumOf(hostOfEachPath, copiesOf))) return options;
  findings.error(
    "SpecError/TooLarge",
    `the list of source ranges, copied to each path, ${TOO_LARGE}; use fewer`,
  );
  return { ...options, policy, invalid: Invalid.at(findings.path, "this Ingress") };
}

function readPath(
  path: PathMatch | undefined,
  policy: Policy,
  member: Member,
  { plainHttp, invalid }: ParsedAnnotations,
  findings: Findings,
  readAction: () => Forward | undefined,
): Route {
  const forward = readAction();
  if (invalid) findings.warn("RouteError/HostNotServing", invalid.message);
  const action = findings.hasError || invalid ? undefined : forward;
  return {
    member,
    at: findings.path,
    verdict: action ? "serving" : "held",
    problems: findings.problems,
    match: path ? { ...everyRequest, path } : everyRequest,
    action: action ?? unavailable,
    // So that no other Ingress can serve a path below one whose access control is invalid.
    requirements: invalid ? [clientRequirement("access control", { invalid: member.object })] : [],
    policy,
    permitInsecure: plainHttp === "serve",
    ...(plainHttp === "redirect" && { forceSslRedirect: true }),
    ...(plainHttp === "refuse" && { scheme: "https" }),
    isWidened: !path || isDefaultBackend({ at: findings.path }),
    isAlias: false,
  };
}

/** Without `options`, websockets are on. */
export function readForward(
  { backend: target }: IngressPath,
  options: IngressOptions | undefined,
  context: Context,
  route: Findings,
): Forward | undefined {
  const findings = isDefaultBackend({ at: route.path }) ? route : route.at("backend");
  if (!target)
    return findings
      .at("resource")
      .error("ServiceError/ServiceUnresolvedReference", "cannot be a backend; name a Service");
  const shared = {
    usesDefaultHeaders: context.settings.routing.headers.onIngress,
    howToAllowWebsockets:
      options?.websocketPaths.length === 0
        ? "list the path in projectcontour.io/websocket-routes"
        : undefined,
    idleConnectionTimeout: boundTimeout(undefined, "idleConnection", context.limits, findings),
  };
  const backend = readBackend(target, shared, context, findings.at("service"));
  return backend && { kind: "forward", backends: [{ weight: 1, ...backend }], weights: "none" };
}

function policyOf({ path }: IngressPath, { policy, websocketPaths }: IngressOptions): Policy {
  return { ...policy, websockets: websocketPaths.includes(path) || undefined };
}
