import { type OidcSpec, objectKey } from "../../api/index.ts";
import type { JwtVerification, Oidc, OidcSession } from "../../model/index.ts";
import { quote } from "../../model/index.ts";
import { digest } from "../../proto/resource.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { SIZE_OF_SCRIPT } from "../hosts/size.ts";
import { oidcSecretFault } from "../refs/oidc-secrets.ts";
import { parseUrl } from "../refs/servers.ts";
import { describeClaims, readClaimsToHeaders } from "./claims.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { readJwksTimes } from "./jwt.ts";
import { jwksServersOf, remoteJwksAt, resolveEndpoint } from "./jwt-verification.ts";
import { clientRequirement } from "./layer.ts";

export const oidc: PolicyDescriptor<readonly Oidc[]> = {
  name: "sign-in",
  fields: ["oidc"],
  controlsAccess: true,
  readRoutePolicy: ({ oidc: spec }, context, findings) =>
    spec && readOidc(spec, context, findings.at("oidc")),
  combine: (outer, inner) => [...new Set([...outer, ...inner])],
  requirements: (all) => all.map((one) => clientRequirement(oidc.name, digest(JSON.stringify(one)))),
  addedBytes: () => SIZE_OF_SCRIPT,
  pausingFilters: (all) => all.filter(({ idToken }) => idToken).length,
  upstreams: (all) =>
    all.flatMap(({ tokenEndpoint: { upstream }, idToken }) => [
      { upstream, isRequired: true },
      ...(idToken ? jwksServersOf(idToken) : []),
    ]),
  secrets: ({ oidc: spec }, namespace) =>
    spec ? [objectKey(namespace, spec.secretName), spec.provider.validation?.caSecret] : [],
  describe: (all) => all.map(describeOne).join("; "),
};

/** Nobody writes this or the next. dag/hosts/sign-in.ts sets them. */
export const oidcSession: PolicyDescriptor<OidcSession> = {
  name: "a session",
  fields: [],
  controlsAccess: false,
  describe: ({ callbackPath, signOutPath }) => `callback at ${callbackPath}, sign-out at ${signOutPath}`,
};

export const hidesSessionCookies: PolicyDescriptor<true> = {
  name: "hidden session cookies",
  fields: [],
  controlsAccess: false,
  describe: () => "no backend gets the cookies of a sign-in",
};

function describeOne({ authorizationEndpoint, idToken }: Oidc): string {
  return `sign-in at ${new URL(authorizationEndpoint).origin}${describeClaims(idToken?.requiredClaims ?? [])}`;
}

const FAULT = "OIDCError/OIDCPolicyNotValid";

/** Envoy reads a path as a format string on each request, and aborts on a stray `%`. */
export const PLAIN_PATH = /^(\/(?!\.\.?(\/|$))[\w.~-]+)+$/;

function readOidc(spec: OidcSpec, context: Context, findings: Findings): Oidc[] | undefined {
  const { provider, scopes = [] } = spec;
  const ofProvider = findings.at("provider");
  const secret = objectKey(context.namespace, spec.secretName);
  const fault = oidcSecretFault(context.read(context.inputs.secrets, secret));
  if (fault) findings.at("secretName").error("OIDCError/SecretNotValid", `Secret ${quote(secret)} ${fault}`);
  checkTexts(spec, findings);
  const authorizationEndpoint = parseUrl(
    provider.authorizationEndpoint,
    ofProvider.at("authorizationEndpoint"),
  );
  const endSessionEndpoint = readEndSession(provider.endSessionEndpoint, ofProvider.at("endSessionEndpoint"));
  const tokens = resolveEndpoint(provider, "tokenEndpoint", {}, context, ofProvider);
  // Both addresses share `service` and `validation`, whose faults are reported once.
  const idToken = tokens && readIdToken(spec, context, findings);
  if (!authorizationEndpoint || !tokens) return undefined;
  authorizationEndpoint.hash = "";
  return [
    {
      clientId: spec.clientID,
      secret,
      usesBasicAuth: spec.clientAuthentication === "client_secret_basic",
      scopes: [...new Set(["openid", ...scopes])],
      authorizationEndpoint: authorizationEndpoint.href,
      tokenEndpoint: { uri: tokens.origin + tokens.path, upstream: tokens.upstream },
      endSessionEndpoint,
      callbackPath: spec.callbackPath,
      signOutPath: spec.signOutPath,
      sharesSession: spec.shareSession ?? false,
      forwardsAccessToken: spec.forwardAccessToken ?? false,
      idToken,
    },
  ];
}

function checkTexts({ clientID, scopes = [], ...paths }: OidcSpec, findings: Findings): void {
  // Envoy puts it in a query as it is.
  if (!/^[\w.~:/@|!$*,-]+$/.test(clientID))
    findings.at("clientID").error(FAULT, "may have only letters, digits and - _ . ~ : / @ | ! $ * ,");
  for (const [index, scope] of scopes.entries())
    if (!/^[!#-[\]-~]+$/.test(scope))
      findings.at("scopes", index).error(FAULT, `${quote(scope)} is not a scope`);
  for (const field of ["callbackPath", "signOutPath"] as const)
    if (!PLAIN_PATH.test(paths[field] ?? "/default"))
      findings
        .at(field)
        .error(FAULT, "must be a path of letters, digits and - _ . ~, with no slash at its end");
  if (paths.callbackPath && paths.callbackPath === paths.signOutPath)
    findings.at("signOutPath").error(FAULT, "must differ from callbackPath");
}

function readEndSession(text: string | undefined, findings: Findings): string | undefined {
  const url = text === undefined ? undefined : parseUrl(text, findings);
  if (url?.search) findings.error(FAULT, "must have no query, because Envoy adds its own");
  return url && url.origin + url.pathname;
}

/** Without keys, the token is trusted because Envoy got it from the provider itself, and no claim is read. */
function readIdToken(spec: OidcSpec, context: Context, findings: Findings): JwtVerification | undefined {
  const { provider, clientID, requiredClaims = [] } = spec;
  const ofProvider = findings.at("provider");
  const claimsToHeaders = readClaimsToHeaders(spec.claimsToHeaders, findings);
  if (provider.jwksURI === undefined) {
    const readsClaims = requiredClaims.length + claimsToHeaders.length > 0;
    if (readsClaims)
      return ofProvider.at("jwksURI").error(FAULT, "is required to read the ID token's claims");
    if (provider.issuer)
      ofProvider.at("issuer").warn("SpecError/IgnoredField", "is checked only with jwksURI");
    return undefined;
  }
  if (!provider.issuer) ofProvider.at("issuer").error(FAULT, "is required with jwksURI");
  const server = resolveEndpoint(provider, "jwksURI", {}, context, ofProvider);
  if (!server) return undefined;
  const jwks = remoteJwksAt(server, readJwksTimes({}, context, ofProvider));
  const only = { name: "oidc", issuer: provider.issuer, audiences: [clientID], forward: false, jwks };
  return { providers: [{ ...only, claimsToHeaders }], requiredClaims };
}
