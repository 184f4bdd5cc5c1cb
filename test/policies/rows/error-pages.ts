import { expect } from "vitest";
import { endpointSlice, object, service } from "../../cluster/objects.ts";
import type { Client, RequestOptions } from "../client.ts";
import { type Place, row } from "../row.ts";

const DOWN = "<h1>We are 100% on it</h1>";
const fromConfigMap = (statusCodes: number[], key = "down") => ({
  statusCodes,
  configMap: { name: "pages", key },
});
const fromService = (statusCodes: number[], name: string, path = "/") => ({
  statusCodes,
  service: { name, port: 80, path },
});
/** Nothing has this address. */
const REFUSE_ALL = { ipAllowPolicy: [{ source: "Peer", cidr: "192.0.2.1/32" }] };
const BROKEN_CONTROL = { ipAllowPolicy: [{ source: "Peer", cidr: "office" }] };

async function setUp({ cluster, apply, key }: Place) {
  const errors = await cluster.pod("errors");
  errors.pages.set("/404.html", "Nothing here");
  await apply(
    service(key("errors")),
    endpointSlice(key("errors"), [errors.address], errors.port),
    service(key("empty")),
    object("v1", "ConfigMap", key("pages"), { data: { down: DOWN, large: "x".repeat(32 * 1024 + 1) } }),
  );
}

async function page(client: Client, path: string, options?: RequestOptions) {
  const { status, body } = await client.request(path, options);
  return `${status} ${body}`;
}

export default [
  row({
    name: "error-pages",
    recipe: "Show your own error pages",
    setUp,
    async check(client) {
      expect(await client.outcome("/")).toBe("app");
      expect(await page(client, "/?status=502")).toBe(`502 ${DOWN}`);
      expect(await page(client, "/?status=404")).toBe("404 Nothing here");
      expect(await page(client, "/?status=404", { method: "HEAD" })).toBe("404 ");
      expect(await page(client, "/?status=410")).toMatch(/^410 \{"backend":"app"/);
      const { headers } = await client.request("/?status=503&header=retry-after:7");
      expect(headers).toMatchObject({ "content-type": "text/html; charset=utf-8", "retry-after": "7" });
      expect(Object.keys(headers).join()).not.toContain("bulkhead");
    },
    broken: [
      {
        spec: { errorPages: [fromConfigMap([503], "absent")] },
        fails: "left out",
        says: /no text under "absent"/,
      },
      { spec: { errorPages: [fromService([503], "absent")] }, fails: "left out", says: /absent/ },
    ],
  }),
  row({
    name: "text-pages",
    setUp,
    spec: { errorPages: [fromConfigMap([404, 502])] },
    async check(client) {
      expect(await client.outcome("/")).toBe("app");
      expect(await page(client, "/?status=404")).toBe(`404 ${DOWN}`);
      expect((await client.request("/?status=502")).headers["content-type"]).toBe("text/html; charset=utf-8");
      expect(await page(client, "/?status=503")).toMatch(/^503 \{"backend":"app"/);
    },
    broken: [
      { spec: { errorPages: [fromConfigMap([503], "large")] }, fails: "left out", says: /32768 is the most/ },
      {
        spec: { ...BROKEN_CONTROL, errorPages: [fromConfigMap([500, 503])] },
        fails: "closed",
        says: /ipAllowPolicy/,
        check: async (client) => expect((await client.request("/")).body).toBe(DOWN),
      },
    ],
  }),
  row({
    name: "pages-of-refusals",
    setUp,
    spec: { ...REFUSE_ALL, errorPages: [fromService([403], "errors", "/page")] },
    async check(client) {
      const { status, body } = await client.request("/secret?a=1", { headers: { cookie: "secret" } });
      expect(status).toBe(403);
      expect(JSON.parse(body)).toMatchObject({
        backend: "errors",
        path: "/page",
        headers: { "x-code": "403" },
      });
      expect(body).not.toContain("secret");
    },
    broken: [
      {
        spec: { ...BROKEN_CONTROL, errorPages: [fromService([500, 503], "errors", "/404.html")] },
        fails: "closed",
        says: /ipAllowPolicy\[0\]/,
        check: async (client) => expect((await client.request("/")).body).toBe("Nothing here"),
      },
      {
        spec: { ...BROKEN_CONTROL, errorPages: [fromService([500, 503], "app")] },
        fails: "closed",
        says: /cidr/,
        check: async (client) => expect((await client.request("/")).body).toBe(""),
      },
    ],
  }),
  row({
    name: "page-of-protected-app",
    setUp,
    spec: { ...REFUSE_ALL, errorPages: [fromService([403], "app")] },
    check: async (client) => expect(await page(client, "/")).toBe("403 RBAC: access denied"),
    broken: {
      spec: { errorPages: [fromService([404], "empty"), fromService([404], "app")] },
      fails: "left out",
      says: /an earlier page has 404/,
    },
  }),
];
