import { nginxIngress, type Request, type Scenario } from "../scenario.ts";

const served = { status: 200, backend: "web" };
const refused = (status: number) => ({ status, backend: null });
const on = (host: string, requests: [path: string, Request["answer"], Partial<Request>?][]): Request[] =>
  requests.map(([path, answer, more]) => ({ url: `http://${host}${path}`, answer, ...more }));
const snippet = (text: string) => ({ annotations: { "configuration-snippet": text } });

export default [
  {
    name: "snippet-flow",
    what: "if, return and rewrite run in the order that they are written",
    services: { web: {} },
    ingresses: [
      nginxIngress(
        "app",
        "snippet-flow.test",
        snippet(`
        # The first that matches decides.
        if ($http_user_agent ~* "(badbot|crawler)") { return 403; }
        if ($request_method = OPTIONS) {
          add_header Access-Control-Allow-Origin $http_origin;
          add_header Content-Length 0;
          return 204;
        }
        if ($http_x_debug) { more_set_headers "X-Debug: on"; }
        if ($uri ~ \\.php$) { return 404 "no such page"; }
        if ($host != 'snippet-flow.test') { return 421; }
        rewrite ^(/docs)$ $1/ redirect;
        rewrite ^/moved/(.*)$ https://new.test/$1 permanent;
        rewrite ^/old/(.*) /new/$1 break;
        set $tenant "blue-$namespace";
        proxy_set_header X-Tenant $tenant;
        proxy_set_header Upgrade $http_upgrade;
        proxy_set_header X-Query "$arg_a$is_args$args|$uri";
        add_header X-Empty $http_x_absent;
        add_header X-Percent "100% %REQ(cookie)%";
        proxy_buffering off;
      `),
      ),
      nginxIngress("gone", "gone.snippet-flow.test", snippet("return 301 https://new.test$request_uri;")),
    ],
    requests: [
      ...on("snippet-flow.test", [
        [
          "/p?a=1",
          {
            ...served,
            backendSaw: { "x-tenant": "blue-snippet-flow", "x-query": "1?a=1|/p" },
            headers: { "x-empty": null, "x-percent": "100% %REQ(cookie)%", "x-bulkhead-success": null },
          },
        ],
        ["/", refused(403), { method: "OPTIONS", headers: { "user-agent": "a BadBot/1" } }],
        [
          "/",
          { ...refused(204), headers: { "access-control-allow-origin": "https://a.test" } },
          { method: "OPTIONS", headers: { origin: "https://a.test" } },
        ],
        ["/", { ...served, headers: { "x-debug": "on" } }, { headers: { "x-debug": "1" } }],
        ["/a.php?x=1", { ...refused(404), body: "no such page" }, { headers: { "x-debug": "1" } }],
        ["/a?x=.php", served],
        ["/docs?x=1", { status: 302, location: "http://snippet-flow.test/docs/?x=1" }],
        ["/moved/a/b", { status: 301, location: "https://new.test/a/b" }],
        ["/old/a?x=1", { ...served, backendSaw: { path: "/new/a?x=1" } }],
      ]),
      ...on("gone.snippet-flow.test", [["/a?b=1", { status: 301, location: "https://new.test/a?b=1" }]]),
    ],
    events: { app: [/IgnoredAnnotation.*proxy_buffering, which is not served/] },
  },
  {
    name: "snippet-last",
    what: "a rewrite that nginx would match again is served where it leads to the same path's backend",
    services: { web: {} },
    ingresses: [
      nginxIngress("app", "snippet-last.test", {
        annotations: {
          "server-snippet": `
            rewrite ^/.well-known/webfinger /index.php/.well-known/webfinger last;
            rewrite ^/.well-known/host-meta /public.php?service=host-meta;
            rewrite ^/panel /admin/users last;`,
          "configuration-snippet": "if ($http_x_block) { return 403; }",
        },
      }),
      nginxIngress("admin", "snippet-last.test", { paths: { "/admin": "web" }, ...snippet("deny all;") }),
      nginxIngress("tested", "tested.snippet-last.test", {
        annotations: { "server-snippet": "rewrite ^/a /secret last; location /secret { deny all; }" },
      }),
    ],
    requests: [
      ...on("snippet-last.test", [
        [
          "/.well-known/webfinger?a=1",
          { ...served, backendSaw: { path: "/index.php/.well-known/webfinger?a=1" } },
        ],
        ["/.well-known/host-meta", { ...served, backendSaw: { path: "/public.php?service=host-meta" } }],
        ["/.well-known/webfinger", refused(403), { headers: { "x-block": "1" } }],
        ["/panel", refused(503)],
        ["/", served],
      ]),
      ...on("tested.snippet-last.test", [["/a", refused(503)]]),
    ],
    events: { app: [/PathRewriteNotValid.*another path of the host/] },
  },
  {
    name: "snippet-guards",
    what: "allow and deny are enforced, and a directive that we lack closes its paths",
    services: { web: {} },
    ingresses: [
      nginxIngress(
        "list",
        "snippet-guards.test",
        snippet("deny 10.244.200.9; allow 10.244.200.0/24; deny all;"),
      ),
      nginxIngress("lua", "lua.snippet-guards.test", snippet("access_by_lua_block { ngx.exit(403) }")),
      nginxIngress("user", "user.snippet-guards.test", snippet("proxy_set_header X-User $remote_user;")),
    ],
    requests: [
      ...on("snippet-guards.test", [
        ["/", served, { from: "10.244.200.7" }],
        ["/", refused(403), { from: "10.244.200.9" }],
        ["/", refused(403), { from: "10.244.201.7" }],
      ]),
      ...on("lua.snippet-guards.test", [["/", refused(503)]]),
      ...on("user.snippet-guards.test", [["/", refused(503)]]),
    ],
    events: { user: [/UnsupportedAccessControl.*proxy_set_header with a variable/] },
  },
  {
    name: "server-snippet",
    what: "a server-snippet covers the namespace's paths on the host, and no other's",
    services: { web: {} },
    ingresses: [
      nginxIngress("app", "server-snippet.test", {
        annotations: {
          "server-snippet": `
            location ~* "/actuator/env" { deny all; return 403; }
            location /metrics { deny all; }
            location = /robots.txt { return 200 "User-agent: *\\nDisallow: /\\n"; }
            if ($http_x_block = yes) { return 451; }`,
        },
      }),
      nginxIngress("api", "server-snippet.test", { paths: { "/api": "web", "/metrics/public": "web" } }),
      nginxIngress("other", "server-snippet.test", {
        namespace: "server-snippet-other",
        paths: { "/other": "web" },
      }),
    ],
    requests: on("server-snippet.test", [
      ["/", served],
      ["/metrics?x=1", refused(403)],
      ["//metrics", refused(403)],
      ["/metrics/public", served],
      ["/api/Actuator/env", refused(403)],
      ["/api/actuator%2Fenv", refused(403)],
      ["/robots.txt", { status: 200, backend: null, body: "User-agent: *\nDisallow: /\n" }],
      ["/api", refused(451), { headers: { "x-block": "yes" } }],
      ["/other/actuator/env", served, { headers: { "x-block": "yes" } }],
    ]),
    events: { other: [/AnnotationDiffers.*server-snippet.*another namespace/] },
  },
] satisfies Scenario[];
