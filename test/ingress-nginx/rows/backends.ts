import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { TLSSocket } from "node:tls";
import { expect } from "vitest";
import { endpointSlice, object, service } from "../../cluster/objects.ts";
import { POD_NETWORK } from "../../cluster/sandbox.ts";
import { eventually } from "../../support/stage.ts";
import { nginxIngress, type Scenario } from "../scenario.ts";

/** An Ingress for each entry, with the path of its name. */
function byPath(host: string, serviceName: string, all: Record<string, Record<string, string>>) {
  return Object.entries(all).map(([name, annotations]) =>
    nginxIngress(name, host, { annotations, paths: { [`/${name}`]: serviceName } }),
  );
}

const VERIFIED = {
  "backend-protocol": "https",
  "proxy-ssl-secret": "proxy-ssl/client",
  "proxy-ssl-verify": "on",
  "proxy-ssl-name": "inner.test",
};
const CLUSTER_IP = `${POD_NETWORK}.250.7`;
const TLS_POD = `${POD_NETWORK}.251.7`;
const CIPHER = "ECDHE-ECDSA-AES256-GCM-SHA384:ECDHE-RSA-AES256-GCM-SHA384";

async function listening(server, port: number, address: string) {
  await once(server.listen(port, address).unref(), "listening");
}

export default [
  {
    name: "protocols",
    what: "the backend's protocol, Host and Connection",
    services: { web: {}, grpc: { h2c: true }, secure: { tls: true } },
    ingresses: [
      ...byPath("protocols.test", "grpc", { grpc: { "backend-protocol": "GRPC" } }),
      ...byPath("protocols.test", "secure", { grpcs: { "backend-protocol": "GRPCS" } }),
      ...byPath("protocols.test", "web", {
        php: { "backend-protocol": "FCGI" },
        mesh: { "upstream-vhost": "$service_name.$namespace.svc" },
        header: { "upstream-vhost": "$http_x_site" },
        close: { "connection-proxy-header": "keep-alive" },
      }),
    ],
    requests: [
      { url: "http://protocols.test/grpc", answer: { status: 200, backendSaw: { httpVersion: "2.0" } } },
      {
        url: "http://protocols.test/grpcs",
        answer: { status: 200, backendSaw: { httpVersion: "2.0", sni: null } },
      },
      { url: "http://protocols.test/php", answer: { status: 503, backend: null } },
      {
        url: "http://protocols.test/mesh",
        answer: { status: 200, backendSaw: { host: "web.protocols.svc" } },
      },
      {
        url: "http://protocols.test/header",
        headers: { "x-site": "inner.example" },
        answer: { status: 200, backendSaw: { host: "inner.example" } },
      },
      {
        url: "http://protocols.test/close",
        answer: { status: 200, backendSaw: { connection: "keep-alive" } },
      },
    ],
    events: { php: [/FCGI/] },
  },
  {
    name: "proxy-ssl",
    what: "TLS to the backend is verified as asked, and never less",
    services: { web: { tls: "inner" } },
    certificates: { inner: ["inner.test"], client: ["envoy.test"] },
    ingresses: [
      ...byPath("proxy-ssl.test", "web", {
        verified: { ...VERIFIED, "proxy-ssl-server-name": "on" },
        "no-sni": VERIFIED,
        "other-name": { ...VERIFIED, "proxy-ssl-name": "other.test" },
        unverified: { ...VERIFIED, "proxy-ssl-name": "other.test", "proxy-ssl-verify": "off" },
        "no-secret": { "backend-protocol": "HTTPS", "proxy-ssl-verify": "on" },
        "lost-secret": { ...VERIFIED, "proxy-ssl-secret": "proxy-ssl/gone" },
        "foreign-secret": { ...VERIFIED, "proxy-ssl-secret": "https-redirect/tls" },
      }),
      ...byPath("proxy-ssl.test", "versions", {
        old: { ...VERIFIED, "proxy-ssl-protocols": "TLSv1.2", "proxy-ssl-ciphers": `${CIPHER}:!aNULL` },
        new: { ...VERIFIED, "proxy-ssl-protocols": "TLSv1.3" },
      }),
    ],
    async objects({ certificates: { inner } }) {
      const server = createTlsServer({ cert: inner.certificate, key: inner.key }, ({ socket }, response) =>
        response.end(`${(socket as TLSSocket).getProtocol()} ${(socket as TLSSocket).getCipher().name}`),
      );
      await listening(server, 8443, TLS_POD);
      return [service("proxy-ssl/versions"), endpointSlice("proxy-ssl/versions", [TLS_POD], 8443)];
    },
    requests: [
      {
        url: "http://proxy-ssl.test/verified",
        answer: { status: 200, backendSaw: { sni: "inner.test", client: "*" } },
      },
      { url: "http://proxy-ssl.test/no-sni", answer: { status: 200, backendSaw: { sni: null } } },
      { url: "http://proxy-ssl.test/unverified", answer: { status: 200, backend: "web" } },
      ...["other-name", "no-secret", "lost-secret", "foreign-secret"].map((path) => ({
        url: `http://proxy-ssl.test/${path}`,
        answer: { status: 503, backend: null },
      })),
      { url: "http://proxy-ssl.test/old", answer: { status: 200, body: /^TLSv1.2 .*AES256-GCM/ } },
      { url: "http://proxy-ssl.test/new", answer: { status: 200, body: /^TLSv1.3/ } },
    ],
    events: { "no-secret": [/needs proxy-ssl-secret/], "foreign-secret": [/not delegated/] },
  },
  {
    name: "cluster-ip",
    what: "service-upstream sends requests to the ClusterIP",
    ingresses: byPath("cluster-ip.test", "meshed", { mesh: { "service-upstream": "true" }, pods: {} }),
    async objects({ cluster }) {
      const range = { spec: { cidrs: [`${POD_NETWORK}.250.0/24`] } };
      await cluster.api.apply({
        apiVersion: "networking.k8s.io/v1",
        kind: "ServiceCIDR",
        metadata: { name: "local" },
        ...range,
      });
      await listening(
        createServer((_request, response) => response.end("by ClusterIP")),
        80,
        CLUSTER_IP,
      );
      const [pod, { spec }] = [await cluster.pod("pod"), service("cluster-ip/meshed")];
      const meshed = object("v1", "Service", "cluster-ip/meshed", {
        spec: { ...spec, clusterIP: CLUSTER_IP },
      });
      await eventually(() => cluster.api.apply(meshed));
      return [endpointSlice("cluster-ip/meshed", [pod.address], pod.port)];
    },
    requests: [
      { url: "http://cluster-ip.test/mesh", answer: { status: 200, body: "by ClusterIP" } },
      { url: "http://cluster-ip.test/pods", answer: { status: 200, body: /"pod"/ } },
    ],
  },
  {
    name: "next-upstream",
    what: "which requests are tried again, and how often",
    services: { web: { statusFromHeader: "x-status" } },
    ingresses: byPath("next-upstream.test", "web", {
      usual: { "proxy-connect-timeout": "7" },
      listed: { "proxy-next-upstream": "error timeout http_503", "proxy-next-upstream-tries": "4" },
      any: { "proxy-next-upstream": "http_503 non_idempotent" },
      off: { "proxy-next-upstream": "off" },
      short: { "proxy-read-timeout": "1", "proxy-send-timeout": "600" },
    }),
    requests: [{ url: "http://next-upstream.test/short?sleep=15000", answer: { status: 504 } }],
    async check(envoy, { seen }) {
      const tries = async (path, method) => {
        const headers = { "x-status": "503", "x-try": `${envoy.id} ${method} ${path}` };
        await envoy.request(`http://next-upstream.test${path}`, { method, headers });
        return seen.web.filter((one) => one["x-try"] === headers["x-try"]).length;
      };
      const each = (path) => Promise.all(["PUT", "POST"].map((method) => tries(path, method)));
      expect(await Promise.all(["/usual", "/listed", "/any", "/off"].map(each))).toEqual([
        [1, 1],
        [4, 1],
        [3, 3],
        [1, 1],
      ]);
      const clusters = await envoy.admin(
        "/config_dump?resource=dynamic_active_clusters&name_regex=next-upstream/.*",
      );
      expect(clusters.match(/(?<="connect_timeout": ")\w+/g).sort()).toEqual(["5s", "7s"]);
    },
  },
  {
    name: "balancing",
    what: "hashing, least requests, and the attributes of the affinity cookie",
    services: { web: { pods: 4 } },
    ingresses: byPath("balancing.test", "web", {
      uri: { "upstream-hash-by": "$host$uri" },
      cookie: { "upstream-hash-by": "user-$cookie_SID" },
      ewma: { "load-balance": "ewma" },
      sticky: {
        affinity: "cookie",
        "affinity-mode": "persistent",
        "session-cookie-domain": ".balancing.test",
        "session-cookie-secure": "true",
        "session-cookie-change-on-failure": "true",
        "upstream-hash-by": "$request_uri",
      },
    }),
    requests: [
      {
        url: "http://balancing.test/sticky",
        answer: {
          status: 200,
          cookie: "INGRESSCOOKIE; domain=.balancing.test; httponly; path=/sticky; secure",
        },
      },
      {
        url: "http://balancing.test/sticky/x",
        sendCookie: true,
        times: 8,
        answer: { status: 200, samePod: true },
      },
      { url: "http://balancing.test/ewma", answer: { status: 200, backend: "web" } },
    ],
    async check(envoy) {
      const podsOf = async (request: (index: number) => [string, object?]) => {
        const answers = Array.from({ length: 40 }, (_, index) => {
          const [path, headers] = request(index);
          return envoy.request(`http://balancing.test${path}`, { headers: { ...headers } });
        });
        return new Set((await Promise.all(answers)).map(({ body }) => JSON.parse(body).pod)).size;
      };
      expect(await podsOf((index) => [`/uri/a?${index}`])).toBe(1);
      expect(await podsOf((index) => [`/uri/${index}`])).toBeGreaterThan(1);
      expect(await podsOf((index) => [`/cookie/${index}`, { cookie: `SID=1; n=${index}` }])).toBe(1);
      expect(
        await envoy.admin("/config_dump?resource=dynamic_active_clusters&name_regex=balancing/.*"),
      ).toContain("LEAST_REQUEST");
    },
  },
  {
    name: "allowlist",
    what: "the allow list under its newer name",
    services: { web: {} },
    ingresses: byPath("allowlist.test", "web", { inside: { "allowlist-source-range": "10.244.200.0/24" } }),
    requests: [
      { url: "http://allowlist.test/inside", from: "10.244.200.7", answer: { status: 200, backend: "web" } },
      { url: "http://allowlist.test/inside", from: "10.244.201.7", answer: { status: 403, backend: null } },
    ],
  },
  {
    name: "limit-rpm",
    what: "a limit for a minute beside one for a second, and the clients that have none",
    services: { web: {} },
    ingresses: byPath("limit-rpm.test", "web", {
      both: {
        "limit-rps": "100",
        "limit-rpm": "1",
        "limit-burst-multiplier": "2",
        "limit-whitelist": "10.244.201.0/24",
      },
      typo: { "limit-rps": "1.5" },
    }),
    requests: [
      { url: "http://limit-rpm.test/both", from: "10.244.200.7", times: 3, answer: { status: 200 } },
      {
        url: "http://limit-rpm.test/both",
        from: "10.244.200.7",
        times: 3,
        atLeastOnce: true,
        answer: { status: 503 },
      },
      { url: "http://limit-rpm.test/both", from: "10.244.201.7", times: 10, answer: { status: 200 } },
      { url: "http://limit-rpm.test/typo", answer: { status: 503 } },
    ],
  },
  {
    name: "cors-malformed",
    what: "an origin with a final slash allows nobody, where ingress-nginx allows everybody",
    services: { web: {} },
    ingresses: byPath("cors-malformed.test", "web", {
      api: { "enable-cors": "true", "cors-allow-origin": "https://a.test/, https://b.test" },
    }),
    requests: [
      ["https://evil.test", null],
      ["https://bxtest", null],
      ["https://B.test", "https://B.test"],
    ].map(([origin, allowed]) => ({
      url: "http://cors-malformed.test/api",
      headers: { origin },
      answer: { status: 200, headers: { "access-control-allow-origin": allowed } },
    })),
    events: { api: [/allows nobody/] },
  },
] satisfies Scenario[];
