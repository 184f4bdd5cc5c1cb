import { expect } from "vitest";
import { object } from "../../cluster/objects.ts";
import { signer } from "../../support/credentials.ts";
import { row } from "../row.ts";

const ISSUER = "https://login.example.com";
const CLAIMS = { iss: ISSUER, aud: "shop", sub: "alice", scope: "openid orders.read" };

const [ours, partners, strangers] = [signer(), signer(), signer()];
const valid = () => ours.bearing(CLAIMS);

export default [
  row({
    name: "jwt",
    recipe: "Require a JWT",
    async setUp({ cluster, key }) {
      const keys = await cluster.backend(key("keys"));
      keys.pages.set("/jwks", ours.keySet);
      return keys;
    },
    replace: ({ address, port }) => ({ [`${ISSUER}/jwks`]: `http://${address}:${port}/jwks` }),
    async check(client) {
      const forged = { "x-user": "root", x_user: "root" };
      const seenWith = async (claims) =>
        (await client.seen("/", { headers: { ...forged, ...ours.bearing(claims).headers } })).headers;
      const headers = await seenWith(CLAIMS);
      expect([headers["x-user"], headers.x_user, headers.authorization]).toEqual([
        "alice",
        undefined,
        undefined,
      ]);
      expect(await seenWith({ ...CLAIMS, sub: undefined })).not.toHaveProperty("x-user");
      const refused = [
        undefined,
        strangers.bearing(CLAIMS),
        ours.bearing({ ...CLAIMS, aud: "other" }),
        ours.bearing({ ...CLAIMS, iss: "https://other.example.com" }),
        ours.bearing({ ...CLAIMS, exp: 1 }),
        ours.bearing({ ...CLAIMS, scope: "openid orders.reader" }),
        ours.bearing({ ...CLAIMS, scope: undefined }),
      ];
      const outcomes = await Promise.all(refused.map((options) => client.outcome("/", options)));
      expect(outcomes).toEqual([401, 401, 403, 401, 401, 403, 403]);
      const injected = await client.request("/", ours.bearing({ ...CLAIMS, sub: "eve\r\nx-admin: yes" }));
      expect(injected.body).not.toContain('"x-admin"');
    },
    broken: {
      spec: (_, spec) => ({ ...spec, jwtVerificationPolicy: { require: "logon" } }),
      fails: "closed",
      says: /needs the provider "logon"/,
      request: valid,
    },
    onOldestEnvoy: "closed",
  }),
  row({
    name: "jwt-providers",
    async setUp({ cluster, key, apply }) {
      (await cluster.backend(key("keys"))).pages.set("/jwks?v=1", ours.keySet);
      await apply(object("v1", "Secret", key("partners"), { data: { jwks: btoa(partners.keySet) } }));
    },
    spec: {
      jwtProviders: [
        { name: "ours", remoteJWKS: { service: { name: "keys", port: 80 }, uri: "/jwks?v=1" } },
        { name: "partners", localJWKS: { secretName: "partners", key: "jwks" }, forwardJWT: true },
      ],
      jwtVerificationPolicy: {
        requiredClaims: [
          { name: "realm.roles", values: ["admin"] },
          { name: "https://example.com/verified", values: ["true", "1"] },
        ],
      },
    },
    async check(client) {
      const claims = { realm: { roles: ["user", "admin"] }, "https://example.com/verified": true };
      const tokens = [
        ours.bearing(claims),
        partners.bearing({ ...claims, "https://example.com/verified": 1 }),
        strangers.bearing(claims),
        ours.bearing({ ...claims, realm: { roles: ["user"] } }),
        partners.bearing({ ...claims, "https://example.com/verified": false }),
      ];
      const outcomes = await Promise.all(tokens.map((options) => client.outcome("/", options)));
      expect(outcomes).toEqual(["app", "app", 401, 403, 403]);
    },
    broken: {
      spec: { jwtProviders: [{ name: "ours", localJWKS: { secretName: "absent", key: "jwks" } }] },
      fails: "closed",
      says: /absent" does not exist/,
      request: valid,
    },
    onOldestEnvoy: "closed",
  }),
];
