import type { Ingress, IngressPath } from "../../api/index.ts";
import type { Policy } from "../../model/index.ts";
import {
  ANY_HOST,
  CRASH_MESSAGE,
  type CrashListener,
  everyRequest,
  type FieldPath,
  type Forward,
  type Member,
  type ObjectRef,
  objectId,
  type PathMatch,
  type Problem,
  quote,
  type Route,
  refOf,
  unavailable,
} from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import type { IngressOnHost } from "../hosts/ingresses.ts";
import { firstMember } from "../hosts/members.ts";
import { copiesOf, expandedSize, instructionsIn, MAX_SIZE, sumOf, TOO_LARGE } from "../hosts/size.ts";
import { ANNOTATIONS } from "../inputs/options.ts";
import { boundTimeout } from "../limits.ts";
import { fitsOnRoutes } from "../policy/ip-filter.ts";
import { clientRequirement, Invalid } from "../policy/layer.ts";
import { readBackend } from "../refs/backends.ts";
import { hasControlCharacter, regexFault } from "../text.ts";
import { type ParsedAnnotations, readAnnotations } from "./annotations.ts";
import type { IngressOptions } from "./parser.ts";
import { type IngressTls, readTlsEntries } from "./tls.ts";
import { hostWideIn } from "./unsupported.ts";

export interface CompiledIngress {
  readonly object: ObjectRef;
  /** By the host's name. */
  readonly byHost: ReadonlyMap<string, IngressOnHost>;
  /** The problems that do not depend on what else is on its hosts. */
  readonly problems: readonly Problem[];
}

export function compileIngress(ingress: Ingress, context: Context, onCrash: CrashListener): CompiledIngress {
  const { namespace, name, generation, creationTimestamp, annotations } = ingress.metadata;
  const id = objectId("Ingress", namespace, name);
  // It ranks like an attached child that is younger than any other. "~" sorts after every date.
  const member: Member = {
    ...firstMember(id, generation),
    attachment: { namespace, prefix: "/", since: `~${creationTimestamp}`, trail: id },
  };
  const ofAnnotations = new Findings(ANNOTATIONS);
  const paths = [...pathsOf(ingress)];
  const options = withinSize(readAnnotations(annotations, context, ofAnnotations), paths, ofAnnotations);
  const tlsEntries = readTlsEntries(ingress, context);

  const routes = new Map<string, Route[]>(tlsEntries.flatMap(({ hosts }) => hosts.map((host) => [host, []])));
  const instructions = instructionsIn(paths.map(([, , path]) => (isRegex(path) ? path.path : undefined)));
  const isTooLarge = expandedSize({ bytes: 0, instructions }, 1) > MAX_SIZE;
  for (const [host, at, path] of paths) {
    const findings = new Findings(at);
    const match =
      isTooLarge && isRegex(path)
        ? findings
            .at("path")
            .error(
              "SpecError/TooLarge",
              `with the others of this Ingress, this regex ${TOO_LARGE}; use fewer or smaller ones`,
            )
        : readMatch(path, findings.at("path"));
    const route = readPath(match, policyOf(path, options), member, options, findings, () => {
      try {
        return readForward(path, context, findings);
      } catch (cause) {
        onCrash(id, cause);
        return findings.error("SpecError/InternalError", CRASH_MESSAGE);
      }
    });
    // Of equal matches the last one written is tried first.
    const onHost = routes.get(host) ?? [];
    onHost.unshift(route);
    routes.set(host, onHost);
  }
  const hostWideAnnotation = hostWideIn(annotations);
  const tlsOf = tlsByHost(tlsEntries);
  const ingressOn = (host: string, own: readonly Route[]): IngressOnHost => ({
    member,
    routes: own,
    tls: tlsOf.get(host),
    hostWideAnnotation,
    mayPermitInsecure: context.limits.features.permitInsecure,
  });
  return {
    object: refOf("Ingress", ingress.metadata),
    byHost: new Map([...routes].map(([host, own]) => [host, ingressOn(host, own)])),
    problems: [ofAnnotations, ...tlsEntries, ...[...routes.values()].flat()].flatMap(
      ({ problems }) => problems,
    ),
  };
}

/** The source ranges are copied to the route of each path. */
function withinSize(
  options: ParsedAnnotations,
  paths: readonly [host: string, ...unknown[]][],
  findings: Findings,
): ParsedAnnotations {
  const { ipFilter, ...policy } = options.policy;
  if (
    !ipFilter ||
    fitsOnRoutes(
      ipFilter,
      sumOf(paths, ([host]) => copiesOf(host)),
    )
  )
    return options;
  findings.error(
    "SpecError/TooLarge",
    `the list of source ranges, copied to each path, ${TOO_LARGE}; use fewer`,
  );
  return { ...options, policy, invalid: Invalid.at(findings.path, "this Ingress") };
}

/** For each host, the last valid `spec.tls` entry, or else the first. */
function tlsByHost(tlsEntries: readonly IngressTls[]): Map<string, IngressTls> {
  const best = new Map<string, IngressTls>();
  for (const entry of tlsEntries)
    for (const host of entry.hosts) if (entry.termination || !best.has(host)) best.set(host, entry);
  return best;
}

export function* pathsOf({
  defaultPath,
  rules,
}: Ingress): Generator<[host: string, at: FieldPath, IngressPath]> {
  if (defaultPath) yield [ANY_HOST, ["spec", "defaultBackend"], defaultPath];
  for (const [index, { host = ANY_HOST, paths }] of rules.entries()) {
    for (const [place, path] of paths.entries())
      yield [host, ["spec", "rules", index, "http", "paths", place], path];
  }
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
    isWidened: !path || isDefault(findings),
    isAlias: false,
  };
}

function isDefault({ path }: Findings): boolean {
  return path.at(-1) === "defaultBackend";
}

function isRegex({ path, pathType }: Omit<IngressPath, "backend">): boolean {
  return pathType !== "Exact" && pathType !== "Prefix" && /[\^+*[\]%]/.test(path);
}

export function readMatch({ path, pathType }: IngressPath, findings: Findings): PathMatch | undefined {
  const refuse = (fault: string): undefined =>
    findings.error("RouteError/PathMatchConditionsNotValid", fault);
  if (hasControlCharacter(path)) return refuse("contains a control character");
  if (pathType === "Exact") return { kind: "exact", value: path };
  if (pathType === "Prefix") {
    const value = path.replace(/(?<!\/)\/+$/, "");
    if (/[?#]/.test(value)) return refuse(`${quote(path)} contains ? or #, which no path does`);
    return value === "" ? everyRequest.path : { kind: "segments", value };
  }
  if (!isRegex({ path, pathType })) return { kind: "prefix", value: path };
  const fault = regexFault(path);
  return fault ? refuse(fault) : { kind: "regex", value: path };
}

function readForward(
  { backend: target }: IngressPath,
  context: Context,
  route: Findings,
): Forward | undefined {
  const findings = isDefault(route) ? route : route.at("backend");
  if (!target)
    return findings
      .at("resource")
      .error("ServiceError/ServiceUnresolvedReference", "cannot be a backend; name a Service");
  const shared = {
    usesDefaultHeaders: context.settings.routing.headers.onIngress,
    idleConnectionTimeout: boundTimeout(undefined, "idleConnection", context.limits, findings),
  };
  const backend = readBackend(target, shared, context, findings.at("service"));
  return backend && { kind: "forward", backends: [{ weight: 1, ...backend }], weights: "none" };
}

function policyOf({ path }: IngressPath, { policy, websocketPaths }: IngressOptions): Policy {
  return { ...policy, websockets: websocketPaths.includes(path) || undefined };
}
