import { type JWTProvider, objectKey } from "../../api/index.ts";
import { FOUND_BY_DNS, type JwtProvider, quote, type RemoteJwks } from "../../model/index.ts";
import { jwksFault } from "../../pki/inspect.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { boundTimeout, DEFAULT_TIMEOUTS } from "../limits.ts";
import { isOwnMachine } from "../refs/local-addresses.ts";
import type { Reasons } from "../refs/secrets.ts";
import { readValidation } from "../refs/upstream-tls.ts";
import { attempt, Invalid, type Outcome } from "./layer.ts";
import { readTimeout } from "./timeouts.ts";

export interface Issuers {
  readonly byName: ReadonlyMap<string, Outcome<JwtProvider>>;
  /** The name of the one for routes that choose none. */
  readonly usual: Outcome<string>;
}

/** A broken provider costs only the routes that need it. `findings` are those of `jwtProviders`. */
export function readIssuers(
  providers: readonly JWTProvider[],
  hasTls: boolean,
  owner: string,
  context: Context,
  findings: Findings,
): Issuers {
  const byName = new Map<string, Outcome<JwtProvider>>();
  let usual: Outcome<string>;
  for (const [index, provider] of providers.entries()) {
    const entry = findings.at(index);
    const issuer = attempt(entry, owner, (own) => {
      if (!hasTls)
        own.error(
          "JWTVerificationError/JWTVerificationNotPermitted",
          "needs the host to end TLS; give tls.secretName",
        );
      if (byName.has(provider.name))
        own
          .at("name")
          .error(
            "JWTVerificationError/DuplicateProviderName",
            `${quote(provider.name)} is taken; rename one`,
          );
      return readIssuer(provider, context, own);
    });
    byName.set(provider.name, issuer);
    if (!provider.default) continue;
    if (usual)
      entry
        .at("default")
        .error("JWTVerificationError/MultipleDefaultProvidersSpecified", "is a second default; keep one");
    usual = usual ? Invalid.at(entry.at("default").path, owner) : provider.name;
  }
  return { byName, usual };
}

function readIssuer(provider: JWTProvider, context: Context, findings: Findings): JwtProvider | undefined {
  const { name, issuer, audiences = [], forwardJWT = false, remoteJWKS: remote, localJWKS: local } = provider;
  if (remote && local)
    return findings.error(
      "JWTVerificationError/JWKSSourceConflict",
      "has both remoteJWKS and localJWKS; keep one",
    );
  if (!remote && !local)
    return findings.error("JWTVerificationError/JWKSSourceMissing", "needs remoteJWKS or localJWKS");
  const keys = remote
    ? readRemoteKeys(remote, context, findings.at("remoteJWKS"))
    : local && readLocalKeys(local, context, findings.at("localJWKS"));
  return keys ? { name, issuer, audiences, forwardsToken: forwardJWT, keys } : undefined;
}

function readLocalKeys(
  { secretName, key }: NonNullable<JWTProvider["localJWKS"]>,
  { read, inputs, namespace }: Context,
  findings: Findings,
): string | undefined {
  const name = objectKey(namespace, secretName);
  const secret = read(inputs.secrets, name);
  const code = "JWTVerificationError/LocalJWKSInvalid";
  if (!secret) return findings.at("secretName").error(code, `Secret ${quote(name)} does not exist`);
  if (secret.isAssumed) return "{}";
  const keySet = Object.hasOwn(secret.data, key) ? (secret.data[key] ?? "") : "";
  const fault = jwksFault(keySet);
  return fault
    ? findings.at("key").error(code, `entry ${quote(key)} of Secret ${quote(name)} ${fault}`)
    : keySet;
}

const OF_KEY_SERVERS: Reasons = {
  undelegated: "JWTVerificationError/RemoteJWKSCACertificateNotDelegated",
  unusable: "JWTVerificationError/RemoteJWKSUpstreamValidationInvalid",
};

/** As good as for ever, and within what Envoy takes. */
const YEAR = 365 * 86_400_000;

function readRemoteKeys(
  spec: NonNullable<JWTProvider["remoteJWKS"]>,
  context: Context,
  findings: Findings,
): RemoteJwks | undefined {
  const validation =
    spec.validation && readValidation(spec.validation, context, findings.at("validation"), OF_KEY_SERVERS);
  const written = readTimeout(
    spec.timeout,
    findings.at("timeout"),
    "JWTVerificationError/RemoteJWKSTimeoutInvalid",
  );
  const timeout =
    boundTimeout(written, "jwks", context.limits, findings.at("timeout")) ?? DEFAULT_TIMEOUTS.jwks;
  const cacheFor = readTimeout(
    spec.cacheDuration,
    findings.at("cacheDuration"),
    "JWTVerificationError/RemoteJWKSCacheDurationInvalid",
  );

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
    findings.at("validation").error(OF_KEY_SERVERS.unusable, "needs a uri with https://");

  const host = url.hostname.replace(/^\[|\]$/g, "");
  const port = Number(url.port || (isTls ? 443 : 80));
  // A key server may run beside Envoy, so only this port of its machine is refused.
  if (port === context.settings.envoy.adminPort && isOwnMachine(host))
    return findings
      .at("uri")
      .error("JWTVerificationError/RemoteJWKSURIInvalid", "would lead to Envoy's admin pages");
  return {
    uri: `${url.origin}${url.pathname}${url.search}`,
    timeout: Math.min(timeout, YEAR),
    cacheFor: cacheFor && Math.min(cacheFor, YEAR),
    upstream: {
      namespace: context.namespace,
      service: `jwks:${host}`,
      port,
      endpoints: FOUND_BY_DNS,
      dns: { host, family: spec.dnsLookupFamily },
      http2: false,
      tls: isTls ? { sni: host.slice(0, 255), validation } : undefined,
      idleTimeout: undefined,
      limits: undefined,
    },
  };
}
