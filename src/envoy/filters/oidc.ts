import type { Oidc, OidcSession } from "../../model/index.ts";
import { secretsOfSession } from "../../model/index.ts";
import { any, duration, type Message, wrap } from "../../proto/index.ts";
import { clusterName } from "../clusters/cluster.ts";
import { fromAds } from "../common.ts";
import type { Filter } from "./filter.ts";
import { perRoute } from "./filter.ts";
import { JWT_IN_ROUTES, verifying } from "./jwt-verification.ts";
import { type CookieNames, cookieNames, ID_TOKEN_HEADER } from "./oidc-cookies.ts";

type Config = Message<"envoy.extensions.filters.http.oauth2.v3.OAuth2Config">;

const NAME = "envoy.filters.http.oauth2";
const TOKEN_TIMEOUT = 10_000;
/** For a provider that does not say when its tokens expire. */
const DEFAULT_LIFETIME = 300_000;

export const oidc: Filter<"oidc"> = {
  policy: "oidc",
  unsupported: (all, { minor }) =>
    minor < JWT_IN_ROUTES && all.some(({ idToken }) => idToken)
      ? { reason: `oidc.provider.jwksURI, and so any claim, needs Envoy 1.${JWT_IN_ROUTES}` }
      : undefined,
  httpFilters: () => [
    { name: NAME, disabled: true, typed_config: any("envoy.extensions.filters.http.oauth2.v3.OAuth2", {}) },
  ],
  routeFields({ oidc: [settings, second] = [], oidcSession: session }, context) {
    if (!settings) return undefined;
    if (second || !session) throw new Error("a route that needs sign-in has no single session");
    const config = configOf(settings, session, cookieNames(session, context));
    return perRoute(NAME, any("envoy.extensions.filters.http.oauth2.v3.OAuth2PerRoute", { config }));
  },
  routeFilters: ({ oidc: [settings] = [] }) =>
    settings?.idToken
      ? verifying(settings.idToken, "id_token", { from_headers: [{ name: ID_TOKEN_HEADER }] })
      : undefined,
};

/** Only a page that a person opens can follow a redirect to the provider. Scripts, images and gRPC get 401. */
const CANNOT_SIGN_IN: Config["deny_redirect_matcher"] = [
  { name: "sec-fetch-dest", string_match: { safe_regex: { regex: "document|i?frame" } }, invert_match: true },
  { name: "content-type", string_match: { prefix: "application/grpc" } },
];

function configOf(settings: Oidc, session: OidcSession, cookie_names: CookieNames): Config {
  const { tokenEndpoint, forwardsAccessToken } = settings;
  const { clientSecret, cookieKey } = secretsOfSession(session);
  return {
    token_endpoint: {
      uri: tokenEndpoint.uri,
      cluster: clusterName(tokenEndpoint.upstream),
      timeout: duration(TOKEN_TIMEOUT),
    },
    authorization_endpoint: settings.authorizationEndpoint,
    end_session_endpoint: settings.endSessionEndpoint,
    credentials: {
      client_id: settings.clientId,
      token_secret: bySds(clientSecret),
      hmac_secret: bySds(cookieKey),
      cookie_names,
    },
    auth_type: settings.usesBasicAuth ? "BASIC_AUTH" : "URL_ENCODED_BODY",
    auth_scopes: [...settings.scopes],
    redirect_uri: `%REQ(:scheme)%://%REQ(:authority)%${session.callbackPath}`,
    redirect_path_matcher: { path: { exact: session.callbackPath } },
    signout_path: { path: { exact: session.signOutPath } },
    deny_redirect_matcher: CANNOT_SIGN_IN,
    use_refresh_token: wrap(true),
    default_expires_in: duration(DEFAULT_LIFETIME),
    forward_bearer_token: forwardsAccessToken,
    preserve_authorization_header: !forwardsAccessToken,
    disable_access_token_set_cookie: !forwardsAccessToken,
    cookie_configs: cookieConfigs(session),
  };
}

/** Envoy holds a whole route table until its secrets arrive or this time is up. Without them the route answers 503. */
function bySds(name: string): Message<"envoy.extensions.transport_sockets.tls.v3.SdsSecretConfig"> {
  return { name, sds_config: { ...fromAds, initial_fetch_timeout: duration(1000) } };
}

function cookieConfigs({ cookiePath, callbackPath }: OidcSession): Config["cookie_configs"] {
  const ofSession = { same_site: "LAX", path: cookiePath } as const;
  const ofSignIn = { same_site: "LAX", path: callbackPath } as const;
  return {
    bearer_token_cookie_config: ofSession,
    oauth_hmac_cookie_config: ofSession,
    oauth_expires_cookie_config: ofSession,
    id_token_cookie_config: ofSession,
    refresh_token_cookie_config: ofSession,
    oauth_nonce_cookie_config: ofSignIn,
    code_verifier_cookie_config: ofSignIn,
  };
}
