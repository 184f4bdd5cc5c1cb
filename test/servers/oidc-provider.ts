/* A real OpenID provider, with the smallest pages that a person could sign in and out with. */
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import type { KeyPair } from "../../src/pki/issue.ts";

/** Anyone else who signs in has no claims but `sub`. */
const ACCOUNTS = {
  alice: { email: "alice@example.com", email_verified: true, groups: ["staff", "admins"] },
  bob: { email: "bob@example.com", email_verified: true, groups: ["guests"] },
};

export interface ProviderOptions {
  /** An address of the sandbox, such as `GATEWAY`. */
  readonly address: string;
  readonly tls?: KeyPair;
}

/** It has one client, which may use any redirect URI. In a browser, fill `input[name=login]` and press the button. */
export class OidcProvider {
  readonly clientId = "shop";
  readonly clientSecret = `secret-${randomUUID()}`;
  /** The lifetime of the next access and ID tokens, in seconds. */
  lifetime = 600;
  /** Claims by account. An edit shows in the next token. */
  readonly accounts: Record<string, object> = structuredClone(ACCOUNTS);
  /** The `grant_type` of each request that got tokens. */
  readonly grants: string[] = [];
  issuer: string;
  private readonly server: http.Server;

  constructor(private readonly options: ProviderOptions) {
    const { tls } = options;
    this.server = tls ? https.createServer({ cert: tls.certificate, key: tls.key }) : http.createServer();
    // Closing an idle connection could race with Envoy's next request on it.
    this.server.keepAliveTimeout = 0;
  }

  /** What its discovery document says, as the fields of a RoutePolicy's `oidc.provider`. */
  get endpoints() {
    const { issuer } = this;
    return {
      issuer,
      authorizationEndpoint: `${issuer}/auth`,
      tokenEndpoint: `${issuer}/token`,
      endSessionEndpoint: `${issuer}/session/end`,
      jwksURI: `${issuer}/jwks`,
    };
  }

  async start(): Promise<this> {
    const { address, tls } = this.options;
    await once(this.server.listen(0, address), "listening");
    this.issuer = `${tls ? "https" : "http"}://${address}:${(this.server.address() as AddressInfo).port}`;
    const provider = new Provider(this.issuer, this.configuration());
    provider.Client.prototype.redirectUriAllowed = () => true;
    provider.Client.prototype.postLogoutRedirectUriAllowed = () => true;
    provider.on("grant.success", (context) => this.grants.push(context.oidc.params.grant_type));
    const answer = provider.callback();
    this.server.on("request", (request, response) =>
      request.url.startsWith("/interaction/")
        ? signIn(provider, request, response)
        : answer(request, response),
    );
    return this;
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private configuration(): object {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const [lifetime, hour] = [() => this.lifetime, 3600];
    return {
      clients: [
        {
          client_id: this.clientId,
          client_secret: this.clientSecret,
          redirect_uris: ["https://any.test/"],
          grant_types: ["authorization_code", "refresh_token"],
        },
      ],
      jwks: { keys: [privateKey.export({ format: "jwk" })] },
      cookies: { keys: [randomUUID()], long: { sameSite: "lax" } },
      claims: { openid: ["sub"], email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
      conformIdTokenClaims: false,
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...this.accounts[sub] }) }),
      loadExistingGrant: grantAllScopes,
      issueRefreshToken: () => true,
      ttl: {
        AccessToken: lifetime,
        IdToken: lifetime,
        RefreshToken: hour,
        Grant: hour,
        Session: hour,
        Interaction: hour,
      },
      features: {
        devInteractions: { enabled: false },
        rpInitiatedLogout: { logoutSource: confirmSignOut },
      },
      renderError: (context, error) => {
        context.body = error;
      },
    };
  }
}

async function signIn(provider, request, response): Promise<void> {
  if (request.method === "POST") {
    const accountId = new URLSearchParams(await text(request)).get("login");
    await provider.interactionFinished(request, response, { login: { accountId } });
    return;
  }
  response.setHeader("content-type", "text/html");
  response.end(
    '<title>Sign in</title><form method="post"><input name="login"><button>Sign in</button></form>',
  );
}

/** In place of a consent page. */
async function grantAllScopes({ oidc: { provider, client, session, params } }) {
  const known = session.grantIdFor(client.clientId);
  const grant =
    (known && (await provider.Grant.find(known))) ||
    new provider.Grant({ clientId: client.clientId, accountId: session.accountId });
  grant.addOIDCScope(params.scope);
  await grant.save();
  return grant;
}

function confirmSignOut(context, form: string): void {
  context.body = `<title>Sign out</title>${form}<button form="op.logoutForm" name="logout" value="yes">Sign out</button>`;
}
