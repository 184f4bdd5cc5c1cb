import { expect } from "vitest";
import {
  COSTLY_HASH,
  HASHES,
  htpasswd,
  ODD_HASHES,
  ODD_PASSWORD,
  opaqueSecret,
  PASSWORD,
  signedIn,
} from "../../support/passwords.ts";
import type { Client } from "../client.ts";
import { row } from "../row.ts";

async function expectSignIn(client: Client, user: string, password: string) {
  const forged = { "x-user": "root", x_user: "root" };
  const { headers } = await client.seen("/", signedIn(user, password, forged));
  expect(headers["x-user"]).toBe(user);
  expect(Object.keys(headers)).not.toContain("x_user");
  expect(Object.keys(headers)).not.toContain("authorization");
  const wrong = await client.request("/", signedIn(user, "guess"));
  const unknown = await client.request("/", signedIn("nobody", password));
  expect([wrong.status, unknown.status, unknown.body]).toEqual([401, 401, wrong.body]);
}

const KEY = "k-7f3a9c";
const WITH_KEY = { headers: { "x-api-key": KEY } };

export default [
  row({
    name: "basic-auth",
    recipe: "Ask for a password",
    setUp: ({ apply, key }) =>
      apply(
        opaqueSecret(key("staff"), { auth: htpasswd({ ...HASHES, odd: ODD_HASHES.apr1 }) }),
        opaqueSecret(key("plain"), { auth: `sha:${PASSWORD}\n` }),
        opaqueSecret(key("costly"), { auth: htpasswd({ sha: COSTLY_HASH.replace("$12$", "$20$") }) }),
      ),
    async check(client) {
      expect(await client.request("/")).toMatchObject({
        status: 401,
        headers: { "www-authenticate": 'Basic realm="Shop staff"' },
      });
      for (const user of ["bcrypt2y", "sha"]) expect(await client.outcome("/", signedIn(user))).toBe("app");
      await expectSignIn(client, "odd", ODD_PASSWORD);
    },
    broken: Object.entries({
      missing: /basicAuth\.secretName.*does not exist/,
      plain: /line 1 has no bcrypt, apr1 or SHA hash/,
      costly: /line 1 has a bcrypt cost of over 12/,
    }).map(([secretName, says]) => ({
      spec: { basicAuth: { secretName } },
      fails: "closed",
      says,
      request: () => signedIn("sha"),
    })),
  }),
  row({
    name: "basic-auth-sha",
    spec: { basicAuth: { secretName: "staff", userHeader: "X-User" } },
    setUp: ({ apply, key }) =>
      apply(opaqueSecret(key("staff"), { auth: htpasswd({ sha: HASHES.sha, odd: ODD_HASHES.sha }) })),
    async check(client) {
      expect(await client.outcome("/")).toBe(401);
      await expectSignIn(client, "odd", ODD_PASSWORD);
    },
    broken: {
      spec: { basicAuth: { secretName: "staff", userHeader: "Host" } },
      fails: "closed",
      says: /basicAuth\.userHeader.*reserved/,
      request: () => signedIn("sha"),
    },
  }),
  row({
    name: "api-key",
    recipe: "Ask for an API key",
    setUp: ({ apply, key }) => apply(opaqueSecret(key("partners"), { acme: `${KEY}\n`, globex: "k-other" })),
    async check(client) {
      const forged = { "x-client": "globex", x_client: "globex" };
      for (const [path, headers] of [
        ["/?page=2", WITH_KEY.headers],
        ["/?page=2", { "x-api-key": `Bearer ${KEY}` }],
        [`/?api_key=${KEY}&page=2`, {}],
        ["/?page=2", { cookie: `theme=dark; api-key=${KEY}` }],
      ] as const) {
        const seen = await client.seen(path, { headers: { ...headers, ...forged } });
        expect(seen.headers["x-client"]).toBe("acme");
        expect(JSON.stringify(seen)).toContain("/?page=2");
        expect(JSON.stringify(seen)).not.toMatch(new RegExp(`${KEY}|globex`));
      }
      expect(await client.outcome("/", { headers: forged })).toBe(401);
      expect(await client.outcome("/?api_key=guess")).toBe(401);
    },
    broken: {
      spec: { apiKeyAuth: { secretName: "missing" } },
      fails: "closed",
      says: /apiKeyAuth\.secretName.*does not exist/,
      request: () => WITH_KEY,
    },
    onOldestEnvoy: "closed",
  }),
  row({
    name: "api-key-none",
    spec: { apiKeyAuth: { secretName: "empty" } },
    setUp: ({ apply, key }) => apply(opaqueSecret(key("empty"), {})),
    async check(client) {
      for (const key of [KEY, ""])
        expect(await client.outcome("/", { headers: { "x-api-key": key } })).toBe(401);
    },
    broken: {
      spec: { apiKeyAuth: { secretName: "empty", keySources: [{}] } },
      fails: "closed",
      says: /apiKeyAuth\.keySources\[0\]/,
    },
    onOldestEnvoy: "closed",
  }),
];
