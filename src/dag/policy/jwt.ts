import { type JWTProvider, objectKey } from "../../api/index.ts";
import type { JwtRequirement } from "../../model/index.ts";
import { FOUND_BY_DNS, type JwtProvider, quote, type RemoteJwks } from "../../model/index.ts";
import { jwksFault } from "../../pki/inspect.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { boundTimeout, DEFAULT_TIMEOUTS, deniedBy } from "../limits.ts";
import { isOwnMachine } from "../refs/local-addresses.ts";
import type { Reasons } from "../refs/secrets.ts";
import { readValidation } from "../refs/upstream-tls.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import type { Setting } from "./layer.ts";
import { attempt, clientRequirement, Invalid } from "./layer.ts";
import { readTimeout } from "./timeouts.ts";

export const jwt: PolicyDescriptor<JwtRequirement> = {
  name: "a JWT",
  fields: ["jwtProviders", "jwtVerificationPolicy"],
  controlsAccess: true,
  requirements: ({ provider }) => [clientRequirement(jwt.name, provider)],
  upstreams: ({ jwksServer }) => (jwksServer ? [{ upstream: jwksServer, isRequired: true }] : []),
  secrets: ({ jwtProviders = [] }, namespace) =>
    jwtProviders.flatMap(({ remoteJWKS, localJWKS }) => [
      remoteJWKS?.validation?.caSecret,
      localJWKS && objectKey(namespace, localJWKS.secretName),
    ]),
  describe: ({ provider }) => `a JWT from provider ${provider}, or 401`,
};

export interface JwtProviders {
  readonly byName: ReadonlyMap<string, JwtProvider | Invalid | undefined>;
  /** For the routes that name no provider. */
  readonly ofDefault: Setting<JwtRequirement>;
}

/** As in Contour, a route with `permitInsecure` needs no JWT on plain HTTP. */
export function requireJwt(provider: JwtProvider | Invalid | undefined): Setting<JwtRequirement> {
  if (!provider || provider instanceof Invalid) return provider;
  const { name, jwks, forward } = provider;
  return {
    provider: name,
    jwksServer: typeof jwks === "string" ? undefined : jwks.upstream,
    onlyOn: "https",
    ...(forward && { isForwarded: true }),
  };
}

/** An invalid provider affects only the routes that require it. `findings` are those of `jwtProviders`. */
export function readJwtProviders(
  providers: readonly JWTProvider[],
  hasTls: boolean,
  owner: string,
  context: Context,
  findings: Findings,
): JwtProviders {
  const byName = new Map<string, JwtProvider | Invalid | undefined>();
  let defaultName: string | Invalid | undefined;
  for (const [index, spec] of providers.entries()) {
    const entry = findings.at(index);
    const provider = attempt(entry, owner, (own) => {
      if (!hasTls)
        own.error(
          "JWTVerificationError/JWTVerificationNotPermitted",
          "needs the host to terminate TLS; set tls.secretName",
        );
      if (byName.has(spec.name))
        own
          .at("name")
          .error("JWTVerificationError/DuplicateProviderName", `${quote(spec.name)} is taken; rename one`);
      return readProvider(spec, context, own, readRemoteJwks);
    });
    byName.set(spec.name, provider);
    if (!spec.default) continue;
    if (defaultName)
      entry
        .at("default")
        .error("JWTVerificationError/MultipleDefaultProvidersSpecified", "is a second default; keep one");
    defaultName = defaultName ? Invalid.at(entry.at("default").path, owner) : spec.name;
  }
  return {
    byName,
    ofDefault: typeof defaultName === "string" ? requireJwt(byName.get(defaultName)) : defaultName,
  };
}

type RemoteJwksSpec = NonNullable<JWTProvider["remoteJWKS"]>;

export function readProvider<Remote extends RemoteJwksSpec>(
  provider: Omit<JWTProvider, "remoteJWKS"> & { readonly remoteJWKS?: Remote | undefined },
  context: Context,
  findings: Findings,
  readRemote: (spec: Remote, context: Context, findings: Findings) => RemoteJwks | undefined,
): JwtProvider | undefined {
  const { name, issuer, audiences = [], forwardJWT = false, remoteJWKS: remote, localJWKS: local } = provider;
  if (remote && local)
    return findings.error(
      "JWTVerificationError/JWKSSourceConflict",
      "has both remoteJWKS and localJWKS; keep one",
    );
  if (!remote && !local)
    return findings.error("JWTVerificationError/JWKSSourceMissing", "needs remoteJWKS or localJWKS");
  const jwks = remote
    ? readRemote(remote, context, findings.at("remoteJWKS"))
    : local && readLocalJwks(local, context, findings.at("localJWKS"));
  return jwks ? { name, issuer, audiences, forward: forwardJWT, jwks } : undefined;
}

function readLocalJwks(
  { secretName, key }: NonNullable<JWTProvider["localJWKS"]>,
  { read, inputs, namespace }: Context,
  findings: Findings,
): string | undefined {
  const name = objectKey(namespace, secretName);
  const secret = read(inputs.secrets, name);
  const code = "JWTVerificationError/LocalJWKSInvalid";
  if (!secret) return findings.at("secretName").error(code, `Secret ${quote(name)} does not exist`);
  if (secret.isAssumed) return "{}";
  const jwks = Object.hasOwn(secret.data, key) ? (secret.data[key] ?? "") : "";
  const fault = jwksFault(jwks);
  return fault
    ? findings.at("key").error(code, `entry ${quote(key)} of Secret ${quote(name)} ${fault}`)
    : jwks;
}

const JWKS_SERVER_REASONS: Reasons = {
  undelegated: "JWTVerificationError/RemoteJWKSCACertificateNotDelegated",
  unusable: "JWTVerificationError/RemoteJWKSUpstreamValidationInvalid",
};

/** Effectively for ever, and within the range that Envoy accepts. */
const YEAR = 365 * 86_400_000;

function readCacheDuration(
  text: string | undefined,
  { limits }: Context,
  findings: Findings,
): number | undefined {
  const written = readTimeout(text, findings, "JWTVerificationError/RemoteJWKSCacheDurationInvalid");
  const bounded = boundTimeout(written, "jwksCache", limits, findings);
  return bounded && Math.min(bounded, YEAR);
}

export function readJwksTimes(
  spec: Pick<RemoteJwksSpec, "timeout" | "cacheDuration">,
  context: Context,
  findings: Findings,
): Pick<RemoteJwks, "timeout" | "cacheDuration"> {
  const written = readTimeout(
    spec.timeout,
    findings.at("timeout"),
    "JWTVerificationError/RemoteJWKSTimeoutInvalid",
  );
  const timeout =
    boundTimeout(written, "jwks", context.limits, findings.at("timeout")) ?? DEFAULT_TIMEOUTS.jwks;
  const cacheDuration = readCacheDuration(spec.cacheDuration, context, findings.at("cacheDuration"));
  return { timeout: Math.min(timeout, YEAR), cacheDuration };
}

function readRemoteJwks(spec: RemoteJwksSpec, context: Context, findings: Findings): RemoteJwks | undefined {
  if (!context.limits.features.remoteJWKS)
    return findings.error("LimitError/FeatureDenied", deniedBy("remoteJWKS"));
  const validation =
    spec.validation &&
    readValidation(spec.validation, context, findings.at("validation"), JWKS_SERVER_REASONS);
  const { timeout, cacheDuration } = readJwksTimes(spec, context, findings);

  const url = URL.canParse(spec.uri) ? new URL(spec.uri) : undefined;
  // The address is not quoted: it may hold a credential.
  if (!url || url.port === "0")
    return findings.at("uri").error("JWTVerificationError/RemoteJWKSURIInvalid", "is not a URL");
  const isTls = url.protocol === "https:";
  if (!isTls && url.protocol !== "http:")
    return findings
      .at("uri")
      .error("JWTVerificationError/RemoteJWKSSchemeInvalid", "must start with https:// or http://");
  if (validation && !isTls)
    findings.at("validation").error(JWKS_SERVER_REASONS.unusable, "needs a uri with https://");

  const host = url.hostname.replace(/^\[|\]$/g, "");
  const port = Number(url.port || (isTls ? 443 : 80));
  // A JWKS server may run in Envoy's Pod, so only the admin port is refused there.
  if (port === context.settings.envoy.adminPort && isOwnMachine(host))
    return findings
      .at("uri")
      .error("JWTVerificationError/RemoteJWKSURIInvalid", "would lead to Envoy's admin pages");
  return {
    uri: `${url.origin}${url.pathname}${url.search}`,
    timeout,
    cacheDuration,
    upstream: {
      namespace: context.namespace,
      service: `jwks:${host}`,
      port,
      endpoints: FOUND_BY_DNS,
      dns: { host, family: spec.dnsLookupFamily },
      // Envoy caches the keys, so it must not fetch them once more under a CA that was replaced.
      revision: validation?.caVersion,
      http2: false,
      tls: isTls ? { sni: host.slice(0, 255), validation } : undefined,
      idleTimeout: undefined,
      limits: undefined,
    },
  };
}
