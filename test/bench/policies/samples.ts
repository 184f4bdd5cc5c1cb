/* A sample of each policy, and the headers of a request that it admits. */
import type { KubeObject } from "../../cluster/api.ts";
import { object } from "../../cluster/objects.ts";
import type { OidcProvider } from "../../servers/oidc-provider.ts";
import { signer } from "../../support/credentials.ts";
import { HASHES, htpasswd, opaqueSecret, signedIn } from "../../support/passwords.ts";

export interface Sample {
  readonly spec?: object;
  readonly headers?: object;
}

const tokens = signer();
const APP = { name: "app", port: 80 };

/** What the samples name, besides the Service `app`. */
export function sampleObjects(namespace: string, provider: OidcProvider): KubeObject[] {
  return [
    opaqueSecret(`${namespace}/sha`, { auth: htpasswd({ user: HASHES.sha }) }),
    opaqueSecret(`${namespace}/bcrypt`, { auth: htpasswd({ user: HASHES.bcrypt2a }) }),
    opaqueSecret(`${namespace}/keys`, { client: "key" }),
    opaqueSecret(`${namespace}/jwks`, { jwks: tokens.keySet }),
    opaqueSecret(`${namespace}/client`, { "client-secret": provider.clientSecret }),
    object("v1", "ConfigMap", `${namespace}/pages`, { data: { page: "x".repeat(4096) } }),
  ];
}

export function samples({ endpoints, issuer, clientId }: OidcProvider): Record<string, Sample> {
  const local = { requests: 1_000_000, unit: "second" };
  const pages = (source: object) => ({ spec: { errorPages: [{ statusCodes: [503], ...source }] } });
  return {
    "IP filter": { spec: { ipDenyPolicy: [{ source: "Peer", cidr: "192.0.2.0/24" }] } },
    "basic auth, SHA": { spec: { basicAuth: { secretName: "sha" } }, ...signedIn("user") },
    "basic auth, bcrypt": { spec: { basicAuth: { secretName: "bcrypt" } }, ...signedIn("user") },
    "API key": { spec: { apiKeyAuth: { secretName: "keys" } }, headers: { "x-api-key": "key" } },
    JWT: {
      spec: { jwtProviders: [{ name: "own", localJWKS: { secretName: "jwks", key: "jwks" } }] },
      ...tokens.bearing({ sub: "user" }),
    },
    OIDC: {
      spec: { oidc: { provider: { issuer, ...endpoints }, clientID: clientId, secretName: "client" } },
    },
    "forward auth": { spec: { forwardAuth: { service: APP } } },
    "rate limit": { spec: { rateLimitPolicy: { local } } },
    "rate limit for each client": { spec: { rateLimitPolicy: { local: { ...local, perClient: {} } } } },
    "body limit": { spec: { maxRequestBodySize: "1Mi" } },
    "error page, ConfigMap": pages({ configMap: { name: "pages", key: "page" } }),
    "error page, Service": pages({ service: APP }),
    CORS: {
      spec: { corsPolicy: { allowOrigin: ["https://app.test"], allowMethods: ["GET"] } },
      headers: { origin: "https://app.test" },
    },
    headers: { spec: { requestHeadersPolicy: { set: [{ name: "x-team", value: "shop" }] } } },
    "regex rewrite": {
      spec: { pathRewritePolicy: { replaceRegex: { pattern: "/(.*)", replacement: "/v2/$1" } } },
    },
    "session persistence": { spec: { sessionPersistence: {} } },
    "outlier detection": { spec: { outlierDetection: { consecutiveErrors: 3 } } },
  };
}
