import { expect } from "vitest";
import { extensionService, service } from "../../cluster/objects.ts";
import { GATEWAY } from "../../cluster/sandbox.ts";
import { answering, grpcAuthServer, headerOptions, httpAuthServer } from "../../servers/auth-servers.ts";
import { type Place, row } from "../row.ts";

const ADMITTED = answering({});
const FORGED = { "x-user": "root", x_user: "root" };

/** A Service whose Pod is such a server. */
async function serve(
  { cluster, key, onStop }: Place,
  start: typeof httpAuthServer,
  name: string,
  port: number,
) {
  const server = await start(await cluster.reserve(key(name), 9000), 9000);
  await cluster.api.apply(service(key(name), port));
  onStop(server.stop);
  return server;
}

export default [
  row({
    name: "forward-auth",
    recipe: "Sign in through oauth2-proxy",
    setUp: (place) => serve(place, httpAuthServer, "oauth2-proxy", 4180),
    async check(client, server) {
      const path = "/a%20b?x=1&y=2";
      const refused = await client.request(path);
      expect([refused.status, refused.headers.location]).toEqual([
        302,
        `/oauth2/start?rd=${encodeURIComponent(client.url(path))}`,
      ]);

      const approval = { "x-auth-request-user": "ann", "x-private": "1", "set-cookie": ["a=1", "b=2"] };
      const forged = {
        "x-auth-request-email": "root",
        x_auth_request_user: "root",
        "x-forwarded-uri": "/public",
      };
      const options = {
        method: "POST",
        body: "order",
        ...answering({ status: 202, headers: approval }, forged),
      };
      const { headers, body } = await client.request(path, options);
      expect(server.last).toMatchObject({ method: "GET", url: "/oauth2/auth", body: "" });
      expect(server.last.headers).toMatchObject({
        host: "oauth2-proxy:4180",
        "x-forwarded-method": "POST",
        "x-forwarded-proto": client.scheme,
        "x-forwarded-host": client.host,
        "x-forwarded-uri": path,
        "x-original-url": client.url(path),
      });
      const passed = Object.entries(JSON.parse(body).headers).filter(([name]) =>
        /auth.request|private/.test(name),
      );
      expect([passed, headers["set-cookie"]]).toEqual([[["x-auth-request-user", "ann"]], ["a=1", "b=2"]]);

      expect(await client.outcome("/?status=401", ADMITTED)).toBe(401);
      expect(await client.outcome("/", answering({ status: 403 }))).toBe(403);
      expect(await client.outcome("/", answering({ status: 500 }))).toBe(503);
    },
    broken: {
      spec: (_, { forwardAuth }) => ({ forwardAuth: { ...forwardAuth, url: "http://gone:4180/" } }),
      fails: "closed",
      says: /forwardAuth\.url: Service ".*\/gone" does not exist/,
      request: () => ADMITTED,
    },
  }),
  row({
    name: "forward-auth-url",
    async setUp({ configure, onStop }) {
      const server = await httpAuthServer(GATEWAY, 4181);
      onStop(server.stop);
      configure({ limits: { allowedURLs: [`http://${GATEWAY}:4181/check`] } });
      return server;
    },
    spec: { forwardAuth: { url: `http://${GATEWAY}:4181/check?app=1`, method: "POST" } },
    async check(client, server) {
      expect(await client.outcome("/", ADMITTED)).toBe("app");
      expect(server.last).toMatchObject({ method: "POST", url: "/check?app=1" });
      // As Authelia and Authentik answer.
      const redirect = {
        status: 303,
        headers: { location: "https://login.test/?rd=1", "set-cookie": "state=1" },
      };
      expect(await client.request("/", answering(redirect))).toMatchObject({
        status: 303,
        headers: { location: "https://login.test/?rd=1", "set-cookie": ["state=1"] },
        body: "from the server",
      });
    },
    broken: {
      spec: { forwardAuth: { url: `http://${GATEWAY}:4181/check/../admin` } },
      fails: "closed",
      says: /must add "http:.*:4181\/admin" to limits\.allowedURLs/,
      request: () => ADMITTED,
    },
  }),
  row({
    name: "forward-auth-grpc",
    recipe: "Ask a server of your own",
    spec: (_, { forwardAuth }) => ({
      forwardAuth: { ...forwardAuth, signIn: { url: "/in?a=1", redirectValue: "Path" } },
    }),
    setUp: (place) => serve(place, grpcAuthServer, "opa", 9191),
    async check(client, server) {
      const refused = await client.request("/x?y");
      expect([refused.status, refused.headers.location]).toEqual([302, "/in?a=1&rd=%2Fx%3Fy"]);
      expect(server.last).toMatchObject({ host: client.host, path: "/x?y", context: { team: "shop" } });
      expect(await client.outcome("/", answering({ status: { code: 7 } }))).toBe(403);

      const userOf = async (answer: object) => {
        const { headers } = await client.seen("/", answering(answer, FORGED));
        return [headers["x-user"], headers.x_user];
      };
      expect(await userOf({ ok_response: { headers: headerOptions({ "x-user": "ann" }) } })).toEqual([
        "ann",
        undefined,
      ]);
      expect(await userOf({ status: { code: 0 } })).toEqual([undefined, undefined]);
    },
    broken: {
      spec: { forwardAuth: { serviceType: "grpc", service: { namespace: "edge", name: "opa", port: 9191 } } },
      fails: "closed",
      says: /no ReferenceGrant in namespace edge lets a RoutePolicy/,
      request: () => ADMITTED,
    },
  }),
  row({
    name: "authorization",
    recipe: "Ask an ExtensionService",
    async setUp(place) {
      await place.apply(extensionService(place.key("auth")));
      return serve(place, grpcAuthServer, "auth", 80);
    },
    async check(client, server) {
      expect(await client.outcome()).toBe(401);
      const approval = { ok_response: { headers: headerOptions({ "x-user": "ann" }) } };
      const { headers } = await client.seen("/", answering(approval, FORGED));
      expect([headers["x-user"], headers.x_user, server.last.context]).toEqual([
        "ann",
        undefined,
        { team: "shop" },
      ]);
    },
    broken: {
      spec: { authorization: { extensionRef: { name: "gone" }, failOpen: true } },
      fails: "closed",
      says: /authorization\.extensionRef: ExtensionService .* does not exist/,
      request: () => ADMITTED,
    },
  }),
  row({
    name: "authorization-http",
    async setUp(place) {
      await place.apply(extensionService(place.key("auth"), { protocol: "http/1.1" }));
      return serve(place, httpAuthServer, "auth", 80);
    },
    spec: {
      authorization: {
        extensionRef: { name: "auth" },
        serviceType: "http",
        responseTimeout: "10s",
        httpSettings: {
          pathPrefix: "/check",
          allowedAuthorizationHeaders: [{ prefix: "x-ans" }],
          allowedUpstreamHeaders: [{ exact: "X-User" }],
        },
      },
    },
    async check(client, server) {
      expect(await client.outcome("/", answering({ status: 202 }))).not.toBe("app");
      const { headers } = await client.seen("/x", { method: "DELETE", ...answering({}, FORGED) });
      expect(headers["x-user"]).toBeUndefined();
      expect(server.last).toMatchObject({
        method: "DELETE",
        url: "/check/x",
        headers: { host: client.host },
      });
      expect(server.last.headers["x-user"]).toBeUndefined();
    },
    broken: {
      spec: (_, { authorization }) => ({ authorization: { ...authorization, serviceType: "grpc" } }),
      fails: "closed",
      says: /needs serviceType: http/,
      request: () => ADMITTED,
    },
  }),
];
