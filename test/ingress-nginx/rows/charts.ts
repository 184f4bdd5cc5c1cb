/* Ingresses in the shapes that well-known charts and their guides give them, reduced to what decides an answer. */
import { HASHES, htpasswd, signedIn } from "../../support/passwords.ts";
import { nginxIngress, type Scenario } from "../scenario.ts";

const MIB = 1024 * 1024;
const from = (backend: string, backendSaw?: object) => ({
  status: 200,
  backend,
  ...(backendSaw && { backendSaw }),
});
const WEBSOCKET = {
  connection: "upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": "dGhlIHNhbXBsZSBub25jZQ==",
};
const CHALLENGE = "/.well-known/acme-challenge/Xy_1-z";

/** As most charts write them. */
function prefixed(...args: Parameters<typeof nginxIngress>) {
  const ingress = nginxIngress(...args);
  for (const path of ingress.spec.rules[0].http.paths) path.pathType = "Prefix";
  return ingress;
}

/** With the port's name, and not its number. */
function byPortName(ingress) {
  for (const { backend } of ingress.spec.rules[0].http.paths) backend.service.port = { name: "main" };
  return ingress;
}

export default [
  {
    name: "argo-cd",
    what: "Argo CD: TLS passed through, or terminated with a second host for gRPC",
    services: { server: { tls: "own" }, plain: {}, grpc: { h2c: true } },
    certificates: { own: ["argo-cd.test"], tls: ["ui.argo-cd.test", "grpc.argo-cd.test"] },
    ingresses: [
      byPortName(
        prefixed("passed", "argo-cd.test", {
          annotations: {
            "force-ssl-redirect": "true",
            "ssl-passthrough": "true",
            "backend-protocol": "HTTPS",
          },
          paths: { "/": "server" },
          tls: "not-issued-yet",
        }),
      ),
      prefixed("http", "ui.argo-cd.test", {
        annotations: { "force-ssl-redirect": "true", "backend-protocol": "HTTP" },
        paths: { "/": "plain" },
        tls: "tls",
      }),
      prefixed("grpc", "grpc.argo-cd.test", {
        annotations: { "backend-protocol": "GRPC" },
        paths: { "/": "grpc" },
        tls: "tls",
      }),
    ],
    requests: [
      {
        url: "http://argo-cd.test/applications",
        answer: { status: 308, location: "https://argo-cd.test/applications" },
      },
      { url: "https://argo-cd.test/applications", answer: { ...from("server"), certificate: "own" } },
      { url: "https://ui.argo-cd.test/api/v1/session", answer: { ...from("plain"), certificate: "tls" } },
      {
        url: "https://grpc.argo-cd.test/version.VersionService/Version",
        method: "POST",
        answer: from("grpc", { httpVersion: "2.0" }),
      },
    ],
  },
  {
    name: "grafana",
    what: "Grafana under a sub-path, with its live websocket",
    services: { grafana: {} },
    ingresses: [
      nginxIngress("grafana", "grafana.test", {
        annotations: { "rewrite-target": "/$1", "use-regex": "true" },
        paths: { "/grafana/?(.*)": "grafana" },
      }),
    ],
    requests: [
      { url: "http://grafana.test/grafana", answer: from("grafana", { path: "/" }) },
      {
        url: "http://grafana.test/grafana/d/abc?orgId=1",
        answer: from("grafana", { path: "/d/abc?orgId=1" }),
      },
      { url: "http://grafana.test/grafana/api/live/ws", headers: WEBSOCKET, answer: { status: 101 } },
      { url: "http://grafana.test/other", answer: { status: 404 } },
    ],
  },
  {
    name: "harbor",
    what: "Harbor: the core's paths beside the portal, layers of any size, and annotations under two prefixes",
    services: { core: {}, portal: {} },
    certificates: { tls: ["harbor.test"] },
    ingresses: [
      prefixed("harbor", "harbor.test", {
        annotations: { "ssl-redirect": "true", "proxy-body-size": "0" },
        paths: { "/api/": "core", "/service/": "core", "/v2/": "core", "/c/": "core", "/": "portal" },
        tls: "tls",
      }),
    ].map((ingress) => ({
      ...ingress,
      annotations: {
        ...ingress.annotations,
        "ingress.kubernetes.io/ssl-redirect": "true",
        "ingress.kubernetes.io/proxy-body-size": "0",
      },
    })),
    requests: [
      { url: "http://harbor.test/harbor/projects", answer: { status: 308 } },
      { url: "https://harbor.test/harbor/projects", answer: from("portal") },
      { url: "https://harbor.test/v2", answer: { status: 301, location: "https://harbor.test/v2/" } },
      { url: "https://harbor.test/v2/", answer: from("core", { "x-forwarded-proto": "https" }) },
      {
        url: "https://harbor.test/v2/library/app/blobs/uploads/1",
        method: "PATCH",
        bytes: 3 * MIB,
        chunked: true,
        answer: from("core", { bytes: 3 * MIB }),
      },
    ],
  },
  {
    name: "gitlab",
    what: "GitLab: large pushes, a project's path with an encoded slash, and the registry",
    services: { webservice: {}, registry: {} },
    certificates: { tls: ["gitlab.test", "registry.gitlab.test"] },
    ingresses: [
      prefixed("webservice", "gitlab.test", {
        annotations: {
          "proxy-body-size": "512m",
          "proxy-read-timeout": "600",
          "proxy-connect-timeout": "15",
        },
        paths: { "/": "webservice" },
        tls: "tls",
      }),
      prefixed("registry", "registry.gitlab.test", {
        annotations: {
          "proxy-body-size": "0",
          "proxy-read-timeout": "900",
          "proxy-request-buffering": "off",
          "proxy-buffering": "off",
        },
        paths: { "/": "registry" },
        tls: "tls",
      }),
    ],
    requests: [
      {
        url: "https://gitlab.test/team/app.git/git-receive-pack",
        method: "POST",
        bytes: 3 * MIB,
        chunked: true,
        answer: from("webservice", { bytes: 3 * MIB }),
      },
      {
        url: "https://gitlab.test/api/v4/projects/team%2Fapp",
        answer: from("webservice", { path: "/api/v4/projects/team%2Fapp" }),
      },
      { url: "https://gitlab.test/-/cable", headers: WEBSOCKET, answer: { status: 101 } },
      {
        url: "https://registry.gitlab.test/v2/team/app/blobs/uploads/1",
        method: "PUT",
        bytes: 2 * MIB,
        answer: from("registry"),
      },
    ],
  },
  {
    name: "nextcloud",
    what: "Nextcloud: WebDAV, cookie affinity, and a server snippet for discovery and private folders",
    services: { nextcloud: { pods: 2, headers: { "x-powered-by": "PHP" } } },
    certificates: { tls: ["nextcloud.test"] },
    ingresses: [
      prefixed("nextcloud", "nextcloud.test", {
        annotations: {
          "proxy-body-size": "4G",
          affinity: "cookie",
          "enable-cors": "true",
          "cors-allow-headers": "X-Forwarded-For",
          "server-snippet": [
            "server_tokens off;",
            "proxy_hide_header X-Powered-By;",
            "rewrite ^/.well-known/webfinger /index.php/.well-known/webfinger last;",
            "rewrite ^/.well-known/host-meta /public.php?service=host-meta last;",
            "rewrite ^/.well-known/host-meta.json /public.php?service=host-meta-json;",
            "location = /.well-known/carddav {\n  return 301 $scheme://$host/remote.php/dav;\n}",
            "location = /robots.txt {\n  allow all;\n  log_not_found off;\n  access_log off;\n}",
            "location ~ ^/(?:build|tests|config|lib|3rdparty|templates|data)/ {\n  deny all;\n}",
          ].join("\n"),
        },
        paths: { "/": "nextcloud" },
        tls: "tls",
      }),
    ],
    requests: [
      { url: "https://nextcloud.test/", answer: { ...from("nextcloud"), headers: { "x-powered-by": null } } },
      {
        url: "https://nextcloud.test/remote.php/dav/files/ann",
        method: "PROPFIND",
        sendCookie: true,
        times: 5,
        answer: { ...from("nextcloud"), samePod: true },
      },
      {
        url: "https://nextcloud.test/remote.php/dav/files/ann/a%20b.mp4",
        method: "PUT",
        bytes: 2 * MIB,
        answer: from("nextcloud"),
      },
      {
        url: "https://nextcloud.test/.well-known/carddav",
        answer: { status: 301, location: "https://nextcloud.test/remote.php/dav" },
      },
      {
        url: "https://nextcloud.test/.well-known/webfinger",
        answer: from("nextcloud", { path: "/index.php/.well-known/webfinger" }),
      },
      { url: "https://nextcloud.test/config/config.php", answer: { status: 403, backend: null } },
    ],
  },
  {
    name: "keycloak",
    what: "Keycloak: TLS to the backend, large cookies, and the console for the office alone",
    services: { keycloak: { tls: true, headers: { "set-cookie": `KEYCLOAK_IDENTITY=${"x".repeat(7000)}` } } },
    certificates: { tls: ["keycloak.test"] },
    ingresses: [{ "/": "keycloak" }, { "/admin": "keycloak" }].map((paths, index) =>
      nginxIngress(index ? "console" : "keycloak", "keycloak.test", {
        annotations: {
          "backend-protocol": "HTTPS",
          "proxy-buffer-size": "128k",
          ...(index && { "whitelist-source-range": "10.244.7.0/24" }),
        },
        paths,
        tls: "tls",
      }),
    ),
    requests: [
      {
        url: "https://keycloak.test/realms/shop/account",
        answer: from("keycloak", {
          host: "keycloak.test",
          "x-forwarded-host": "keycloak.test",
          "x-forwarded-proto": "https",
          "x-forwarded-port": "443",
        }),
      },
      { url: "https://keycloak.test/admin/master/console/", from: "10.244.7.1", answer: from("keycloak") },
      { url: "https://keycloak.test/admin/master/console/", from: "10.244.8.1", answer: { status: 403 } },
    ],
  },
  {
    name: "oauth2-proxy",
    what: "oauth2-proxy under /oauth2 of the host that it protects",
    services: {
      app: {},
      pages: {},
      proxy: {
        auth: {
          "Bearer good": { status: 202, headers: { "x-auth-request-email": "ann@example.com" } },
          otherwise: { status: 401 },
        },
      },
    },
    certificates: { tls: ["oauth2-proxy.test"] },
    ingresses: [
      prefixed("app", "oauth2-proxy.test", {
        annotations: {
          "auth-url": "http://proxy.oauth2-proxy.svc.cluster.local/oauth2/auth",
          "auth-signin": "https://$host/oauth2/start?rd=$escaped_request_uri",
          "auth-response-headers": "X-Auth-Request-Email",
        },
        paths: { "/": "app" },
        tls: "tls",
      }),
      prefixed("oauth2-proxy", "oauth2-proxy.test", { paths: { "/oauth2": "pages" }, tls: "tls" }),
    ],
    requests: [
      {
        url: "https://oauth2-proxy.test/a?b=1",
        answer: { status: 302, location: "https://oauth2-proxy.test/oauth2/start?rd=%2Fa%3Fb%3D1" },
      },
      { url: "https://oauth2-proxy.test/oauth2/start?rd=%2Fa", answer: from("pages") },
      {
        url: "https://oauth2-proxy.test/a",
        headers: { authorization: "Bearer good", "x-auth-request-email": "root@example.com" },
        answer: from("app", { "x-auth-request-email": "ann@example.com" }),
      },
    ],
  },
  {
    name: "cert-manager",
    what: "cert-manager's solver, beside an Ingress with a password whose certificate is not issued yet",
    services: { app: {}, solver: {} },
    secrets: { users: { auth: htpasswd({ ann: HASHES.sha }) } },
    ingresses: [
      prefixed("app", "cert-manager.test", {
        annotations: { "auth-type": "basic", "auth-secret": "users" },
        paths: { "/": "app" },
        tls: "not-issued-yet",
      }),
      nginxIngress("cm-acme-http-solver-x7k2p", "cert-manager.test", {
        annotations: { "whitelist-source-range": "0.0.0.0/0,::/0" },
        paths: { [`=${CHALLENGE}`]: "solver" },
      }),
    ],
    requests: [
      { url: `http://cert-manager.test${CHALLENGE}`, answer: from("solver") },
      { url: "http://cert-manager.test/", answer: { status: 308 } },
      { url: "https://cert-manager.test/", answer: { status: 401, certificate: "default" } },
      { url: "https://cert-manager.test/", ...signedIn("ann"), answer: from("app") },
    ],
  },
  {
    name: "flagger",
    what: "Flagger's copy of an Ingress, in an A/B test and at the end of a rollout",
    services: { app: {}, "app-canary": {}, api: {}, "api-canary": {} },
    ingresses: [
      prefixed("app", "flagger.test", { annotations: { "proxy-body-size": "2m" }, paths: { "/": "app" } }),
      prefixed("app-canary", "flagger.test", {
        annotations: {
          "proxy-body-size": "2m",
          canary: "true",
          "canary-weight": "0",
          "canary-by-header": "x-canary",
          "canary-by-header-value": "insider",
          "canary-by-cookie": "canary",
        },
        paths: { "/": "app-canary" },
      }),
      prefixed("api", "api.flagger.test", { paths: { "/": "api" } }),
      prefixed("api-canary", "api.flagger.test", {
        annotations: { canary: "true", "canary-weight": "100" },
        paths: { "/": "api-canary" },
      }),
    ],
    requests: [
      { url: "http://flagger.test/", times: 5, answer: from("app") },
      { url: "http://flagger.test/", headers: { "x-canary": "insider" }, answer: from("app-canary") },
      {
        url: "http://flagger.test/",
        headers: { "x-canary": "other", cookie: "canary=always" },
        answer: from("app-canary"),
      },
      { url: "http://flagger.test/", headers: { cookie: "no-canary=always" }, answer: from("app") },
      { url: "http://api.flagger.test/", times: 5, answer: from("api-canary") },
    ],
  },
  {
    name: "argo-rollouts",
    what: "Argo Rollouts' canary, which has only the stable Service's paths, and none of its annotations",
    services: { stable: {}, canary: {}, assets: {} },
    certificates: { tls: ["argo-rollouts.test"] },
    secrets: { users: { auth: htpasswd({ ann: HASHES.sha }) } },
    ingresses: [
      prefixed("shop", "argo-rollouts.test", {
        annotations: { "auth-type": "basic", "auth-secret": "users" },
        paths: { "/": "stable", "/assets": "assets" },
        tls: "tls",
      }),
      prefixed("shop-shop-canary", "argo-rollouts.test", {
        annotations: {
          canary: "true",
          "canary-weight": "1000",
          "canary-weight-total": "1000",
          "canary-by-header": "X-Canary",
        },
        paths: { "/": "canary" },
      }),
    ],
    requests: [
      { url: "http://argo-rollouts.test/", answer: { status: 308 } },
      { url: "https://argo-rollouts.test/", headers: { "x-canary": "always" }, answer: { status: 401 } },
      { url: "https://argo-rollouts.test/", ...signedIn("ann"), times: 5, answer: from("canary") },
      {
        url: "https://argo-rollouts.test/",
        ...signedIn("ann", undefined, { "x-canary": "never" }),
        answer: from("stable"),
      },
      { url: "https://argo-rollouts.test/assets/a.js", ...signedIn("ann"), answer: from("assets") },
    ],
  },
] satisfies Scenario[];
