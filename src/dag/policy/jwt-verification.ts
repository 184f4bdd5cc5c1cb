/* A RoutePolicy's JWT. Its providers travel in the route, unlike those of an HTTPProxy's host. */
import type { PolicyJWTProvider, ServerSpec } from "../../api/index.ts";
import type { JwtVerification, PolicyUpstream, RemoteJwks, Route } from "../../model/index.ts";
import { asHeld, error, quote } from "../../model/index.ts";
import { digest } from "../../proto/resource.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { DEFAULT_TIMEOUTS } from "../limits.ts";
import { resolveServer, resolveUrl, type Server, type ServerUse } from "../refs/servers.ts";
import { readValidation } from "../refs/upstream-tls.ts";
import { describeClaims, readClaimsToHeaders } from "./claims.ts";
import type { PolicyDescriptor, PolicySpec } from "./descriptor.ts";
import { jwt, readJwksTimes, readProvider } from "./jwt.ts";
import { clientRequirement } from "./layer.ts";

export const jwtVerifications: PolicyDescriptor<readonly JwtVerification[]> = {
  name: "a JWT",
  fields: jwt.fields,
  controlsAccess: true,
  readRoutePolicy: readJwtVerification,
  combine: (outer, inner) => [...outer, ...inner],
  // A local JWKS may hold a secret key.
  requirements: (all) => all.map((one) => clientRequirement(jwt.name, digest(JSON.stringify(one)))),
  pausingFilters: (all) => all.length,
  upstreams: (all) => all.flatMap(jwksServersOf),
  applyTo: afterHostsProvider,
  describe: (all) => all.map(describeOne).join("; "),
};

/** An HTTPProxy's own provider runs first, and by default removes the token. */
function afterHostsProvider(route: Route): Route {
  const { jwt: ofHost } = route.policy;
  if (!ofHost || ofHost.isForwarded) return route;
  const message = `answers 5xx until the provider ${quote(ofHost.provider)} has forwardJWT, since a RoutePolicy needs the token too`;
  const problem = error("JWTVerificationError/InvalidJWTVerificationPolicy", route.at, message);
  return asHeld({ ...route, problems: [...route.problems, problem] });
}

function describeOne({ providers, requiredClaims }: JwtVerification): string {
  const names = providers.map(({ name }) => name).join(" or ");
  return `a JWT from provider ${names}${describeClaims(requiredClaims)}`;
}

export function jwksServersOf({ providers }: JwtVerification): PolicyUpstream[] {
  return providers.flatMap(({ jwks }) =>
    typeof jwks === "string" ? [] : { upstream: jwks.upstream, isRequired: true },
  );
}

function readJwtVerification(
  { jwtProviders = [], jwtVerificationPolicy = {} }: PolicySpec,
  context: Context,
  findings: Findings,
): JwtVerification[] | undefined {
  const { require: required, disabled, requiredClaims = [] } = jwtVerificationPolicy;
  const field = findings.at("jwtVerificationPolicy");
  if (disabled && (required || requiredClaims.length > 0))
    return field.error(
      "JWTVerificationError/InvalidJWTVerificationPolicy",
      "is disabled and requires a token",
    );
  if (disabled)
    return field
      .at("disabled")
      .warn("SpecError/IgnoredField", "does not switch off the JWT of another policy; optOut does");

  checkNames(jwtProviders, findings.at("jwtProviders"));
  const chosen = required || jwtProviders.find((provider) => provider.default)?.name;
  const accepted = [...jwtProviders.entries()].filter(([, { name }]) => !chosen || name === chosen);
  if (accepted.length === 0)
    return field.error(
      "JWTVerificationError/JWTProviderNotDefined",
      `needs ${required ? `the provider ${quote(required)}` : "a provider"} in this policy's jwtProviders`,
    );
  const providers = accepted.flatMap(([index, spec]) => {
    const entry = findings.at("jwtProviders", index);
    const provider = readProvider(spec, context, entry, readPolicyJwks);
    const claimsToHeaders = readClaimsToHeaders(spec.claimsToHeaders, entry);
    return provider ? { ...provider, claimsToHeaders } : [];
  });
  return [{ providers, requiredClaims }];
}

function checkNames(providers: readonly PolicyJWTProvider[], findings: Findings): void {
  for (const [index, provider] of providers.entries()) {
    const earlier = providers.slice(0, index);
    if (earlier.some(({ name }) => name === provider.name))
      findings
        .at(index, "name")
        .error("JWTVerificationError/DuplicateProviderName", `${quote(provider.name)} is taken; rename one`);
    if (provider.default && earlier.some((other) => other.default))
      findings
        .at(index, "default")
        .error("JWTVerificationError/MultipleDefaultProvidersSpecified", "is a second default; keep one");
  }
}

function readPolicyJwks(
  spec: NonNullable<PolicyJWTProvider["remoteJWKS"]>,
  context: Context,
  findings: Findings,
): RemoteJwks | undefined {
  // As on an HTTPProxy, the certificate is verified only if a validation is given.
  const use = { unverifiedTls: true, family: spec.dnsLookupFamily };
  const server = resolveEndpoint(spec, "uri", use, context, findings);
  const times = readJwksTimes(spec, context, findings);
  return server && remoteJwksAt(server, times);
}

/**
 * A route forgets its keys whenever its table is loaded again, as after a neighbour's edit. So the server's cluster
 * keeps them for most of the time, and the route for the rest.
 */
export function remoteJwksAt(
  { origin, path, upstream }: Server,
  { timeout, cacheDuration = DEFAULT_TIMEOUTS.jwksCache }: Pick<RemoteJwks, "timeout" | "cacheDuration">,
): RemoteJwks {
  const uri = origin + path;
  const seconds = Math.floor((cacheDuration * 0.9) / 1000);
  // Keys that were fetched under a CA must not outlive it.
  const revision = digest(JSON.stringify([uri, seconds, upstream.tls?.validation?.caVersion]));
  return {
    uri,
    timeout,
    cacheDuration: cacheDuration - seconds * 1000,
    upstream: { ...upstream, revision, cachesJwksForSeconds: seconds },
  };
}

/** One address of a provider. `field` has its URL, or its path on `service`. */
export function resolveEndpoint<Field extends string>(
  spec: Omit<ServerSpec, "url"> & Partial<Record<Field, string>>,
  field: Field,
  options: Omit<ServerUse, "urls">,
  context: Context,
  findings: Findings,
): Server | undefined {
  const { service, validation: written } = spec;
  const address: string = spec[field] ?? "";
  const use = { ...options, urls: "provider" } as const;
  if (!service) {
    const validation = written && readValidation(written, context, findings.at("validation"));
    return resolveUrl(address, { ...use, validation }, context, findings.at(field));
  }
  const server = resolveServer({ service, validation: written }, use, context, findings);
  if (!/^\/[!"$-~]*$/.test(address))
    return findings.at(field).error("ServerError/ServerNotValid", "must be a path, since a service is given");
  return server && { ...server, path: address };
}
