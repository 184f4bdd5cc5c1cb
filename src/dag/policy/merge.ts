/* Lays a host's policy and a route's own wishes over a route of any kind. */
import {
  type Authorization,
  type Checks,
  compareText,
  type Helper,
  isWorking,
  type JwtProvider,
  quote,
  type Requirement,
  type Route,
  unavailable,
} from "../../model/index.ts";
import { Findings } from "../findings.ts";
import type { HostPolicy } from "../httpproxy/host-policy.ts";
import type { Wishes } from "../httpproxy/route-policy.ts";
import { deniedBy } from "../limits.ts";
import { Invalid, type Outcome, working } from "./layer.ts";

/** We cannot tell which of two such guards is the stricter, so only an equal one stands in for another. */
export function clientGuard(name: string, value: unknown): Requirement {
  return { name, key: `${name} ${JSON.stringify(value)}`, limitsClients: true };
}

/** A host's filter may be large, and each of its routes has it. */
const addressGuards = new WeakMap<object, Requirement>();

function addressGuard(filter: object): Requirement {
  const guard = addressGuards.get(filter) ?? clientGuard("an IP filter", filter);
  addressGuards.set(filter, guard);
  return guard;
}

/** A route that a broken guard should have covered is held. */
export function protect(route: Route, wishes: Wishes, host: HostPolicy): Route {
  const findings = new Findings(route.at);
  const issuer = issuerFor(wishes, host, findings.at("jwtVerificationPolicy", "require"));
  const escapes = Boolean(issuer || (host.authorizer && isAuthorized(wishes, host)));
  const permitInsecure = route.permitInsecure && !(escapes && wishes.mayNotEscape);
  if (permitInsecure !== route.permitInsecure) {
    findings
      .at("permitInsecure")
      .warn(
        "LimitError/FeatureDenied",
        `would get round authorization, which ${deniedBy("disableAuthorization")}`,
      );
  }
  const authorization = authorizationFor(wishes, host, permitInsecure, findings.at("authPolicy"));
  const descriptors = wishes.isLocal ? undefined : (wishes.descriptors ?? host.descriptors);
  const isCounted = Boolean(host.rateLimiter && working(descriptors)?.length);
  const helpers = helpersOf(authorization, issuer, isCounted, host);

  const needed = [
    host.unknown,
    wishes.addresses ?? host.addresses,
    wishes.localLimit ?? host.localLimit,
    descriptors,
    host.script,
    issuer,
    ...helpers,
  ];
  const broken = needed.find((outcome) => outcome instanceof Invalid);
  if (broken && isWorking(route) && !findings.hasError) tell(broken, findings);
  const guarded = {
    ...route,
    permitInsecure,
    requirements: [...guardsOf(wishes, host, issuer, authorization), ...route.requirements],
    problems: findings.problems.length > 0 ? [...route.problems, ...findings.problems] : route.problems,
  };
  if (!isWorking(route)) return guarded;
  if (broken || findings.hasError)
    return { ...guarded, verdict: "held", action: route.errorResponse ?? unavailable };
  const checks: Checks = {
    addresses: working(wishes.addresses),
    localLimit: working(wishes.localLimit),
    token: working(issuer)?.name,
    authorization,
    descriptors: isCounted ? working(descriptors) : undefined,
    hostScript: working(host.script),
    routeScript: working(wishes.script),
    sampling: wishes.sampling ?? host.sampling,
    helpers: helpers.length > 0 ? helpers.flatMap((helper) => working(helper) ?? []) : undefined,
  };
  return Object.values(checks).every((check) => check === undefined) ? guarded : { ...guarded, checks };
}

/** A fault of the host's shows on the root. One of the administrator's has nowhere to show but on the routes. */
function tell({ code, message }: Invalid, findings: Findings): void {
  if (code === "RouteError/HostNotServing") findings.warn(code, message);
  else findings.error(code, message);
}

function issuerFor(
  { token, isLocal }: Wishes,
  { issuers }: HostPolicy,
  findings: Findings,
): Outcome<JwtProvider> {
  const name = isLocal ? false : (token ?? issuers?.usual);
  if (typeof name !== "string") return name || undefined;
  const issuer = issuers?.byName.get(name);
  if (issuer) return issuer;
  findings.error(
    "JWTVerificationError/JWTProviderNotDefined",
    `the root's jwtProviders have no ${quote(name)}`,
  );
  return new Invalid(name);
}

function isAuthorized(wishes: Wishes, host: HostPolicy): boolean {
  return !(wishes.authPolicy ?? host.authPolicy)?.disabled;
}

function authorizationFor(
  wishes: Wishes,
  host: HostPolicy,
  permitInsecure: boolean,
  findings: Findings,
): Authorization | undefined {
  const { authorizer, globalAuthorizer, keepsGlobal } = host;
  if (!isAuthorized(wishes, host)) return undefined;
  if (!authorizer && !globalAuthorizer)
    return (
      wishes.authPolicy &&
      findings.warn("RouteError/IgnoredField", "has no effect, because the host has no authorization server")
    );
  if (host.lacksContext && wishes.authPolicy?.context)
    findings.at("context").error("AuthError/AuthContextForHTTP", "cannot reach a server of type http");
  const pairs = Object.entries({ ...host.authPolicy?.context, ...wishes.authPolicy?.context });
  const besideOwn = keepsGlobal ? "always" : permitInsecure ? "plain" : "never";
  return {
    byHost: Boolean(authorizer),
    byGlobal: globalAuthorizer ? (authorizer ? besideOwn : "always") : "never",
    context: pairs.sort(([a], [b]) => compareText(a, b)),
  };
}

function helpersOf(
  authorization: Authorization | undefined,
  issuer: Outcome<JwtProvider>,
  isCounted: boolean,
  host: HostPolicy,
): Outcome<Helper>[] {
  const own = authorization?.byHost ? host.authorizer : undefined;
  const keys = working(issuer)?.keys;
  const helpers = [
    own instanceof Invalid ? own : own && { upstream: own.upstream, isVital: !own.failsOpen },
    authorization && authorization.byGlobal !== "never" ? host.globalAuthorizer : undefined,
    typeof keys === "object" ? { upstream: keys.upstream, isVital: true } : undefined,
    isCounted ? host.rateLimiter : undefined,
  ];
  return helpers.filter((helper) => helper !== undefined);
}

/** Those that are broken count too. A server may decide by the context, so each pair is a guard. */
function guardsOf(
  wishes: Wishes,
  host: HostPolicy,
  issuer: Outcome<JwtProvider>,
  authorization: Authorization | undefined,
): Requirement[] {
  const addresses = wishes.addresses ?? host.addresses;
  return [
    ...(addresses ? [addressGuard(addresses)] : []),
    ...(issuer ? [clientGuard("a JWT", working(issuer)?.name ?? issuer)] : []),
    ...(authorization
      ? [[], ...authorization.context].map((pair) => clientGuard("authorization", pair))
      : []),
  ];
}
