import { expect } from "vitest";
import { endpointSlice, object, service } from "../../cluster/objects.ts";
import { GATEWAY } from "../../cluster/sandbox.ts";
import { OidcProvider } from "../../servers/oidc-provider.ts";
import { Visitor } from "../../support/visitor.ts";
import { type Place, row } from "../row.ts";

async function startProvider({ onStop }: Place) {
  const provider = await new OidcProvider({ address: GATEWAY }).start();
  onStop(() => provider.stop());
  return provider;
}

export default [
  row({
    name: "oidc",
    recipe: "Sign in with OIDC",
    setUp: startProvider,
    replace: ({ issuer, clientSecret }) => ({
      "https://login.example.com": issuer,
      "from-the-provider": clientSecret,
    }),
    async check(client, provider) {
      const [alice, bob] = [new Visitor(client.gate, provider), new Visitor(client.gate, provider)];
      expect(await alice.open(client.url("/a?b=c"), "alice")).toMatchObject({
        url: client.url("/a?b=c"),
        backend: "app",
      });
      const cookie = `theme=dark; ${alice.cookieFor(client.url())}`;
      const { headers } = await client.seen("/", { headers: { cookie, "x-email": "root", x_email: "root" } });
      expect(headers).toMatchObject({ "x-email": "alice@example.com", cookie: "theme=dark" });
      expect(JSON.stringify(headers)).not.toMatch(/root|eyJ/);
      expect((await bob.open(client.url(), "bob")).status).toBe(403);
    },
    broken: {
      spec: (_, { oidc }) => ({ oidc: { ...oidc, secretName: "absent" } }),
      fails: "closed",
      says: /oidc\.secretName.*does not exist/,
    },
    onOldestEnvoy: "closed",
  }),
  row({
    name: "oidc-without-claims",
    async setUp(place) {
      const provider = await startProvider(place);
      await place.apply(
        object("v1", "Secret", place.key("client"), {
          data: { "client-secret": btoa(`${provider.clientSecret}\r\n`) },
        }),
        service(place.key("provider")),
        endpointSlice(place.key("provider"), [GATEWAY], Number(new URL(provider.issuer).port)),
      );
      return provider;
    },
    spec: ({ clientId, endpoints: { authorizationEndpoint } }) => ({
      oidc: {
        provider: { authorizationEndpoint, tokenEndpoint: "/token", service: { name: "provider", port: 80 } },
        clientID: clientId,
        clientAuthentication: "client_secret_basic",
        secretName: "client",
        forwardAccessToken: true,
      },
    }),
    async check(client, provider) {
      expect(await client.outcome("/", { headers: { "sec-fetch-dest": "empty" } })).toBe(401);
      const bob = new Visitor(client.gate, provider);
      const { location } = (await bob.request(client.url())).headers;
      // The provider hands back a state whose URL was swapped on the way.
      const start = new URL(location);
      const state = JSON.parse(Buffer.from(start.searchParams.get("state"), "base64url").toString());
      const swapped = JSON.stringify({ ...state, url: "https://elsewhere.test//elsewhere.test/x" });
      start.searchParams.set("state", Buffer.from(swapped).toString("base64url"));
      const { url, body } = await bob.open(start.href, "bob");
      expect(url).toBe(client.url("/elsewhere.test/x"));
      expect(JSON.parse(body).headers.authorization).toMatch(/^Bearer \S{20}/);
      expect(JSON.parse(body).headers).not.toHaveProperty("cookie");
      expect((await bob.request(client.url("/oauth2/sign_out"))).headers.location).toBe(client.url());
      expect((await bob.request(client.url())).status).toBe(302);
    },
    broken: {
      spec: (_, { oidc }) => ({ oidc: { ...oidc, callbackPath: "/100%" } }),
      fails: "closed",
      says: /oidc\.callbackPath/,
    },
  }),
];
