import { nginxIngress, type Request, type Scenario } from "../scenario.ts";

const auth = {
  auth: {
    "Bearer good": { status: 200, headers: { "x-user": "ann" } },
    "Bearer stale": { status: 401, headers: { "set-cookie": "session=; Max-Age=0", "x-why": "stale" } },
    "Bearer banned": { status: 403, headers: { "set-cookie": "session=; Max-Age=0" } },
    otherwise: { status: 401 },
  },
};
const services = { web: {}, auth };
const bearer = (token: string, more: object = {}) => ({ authorization: `Bearer ${token}`, ...more });
const ADMITTED = { status: 200, backend: "web" };
const CLOSED = { status: 503, backend: null };

/** An Ingress for each entry, on a host of that name. */
function ingressesOf(scenario: string, all: Record<string, Record<string, string>>) {
  const url = `http://auth.${scenario}.svc.cluster.local/check`;
  return Object.entries(all).map(([name, annotations]) =>
    nginxIngress(name, `${name}.${scenario}.test`, { annotations: { "auth-url": url, ...annotations } }),
  );
}

const BROKEN = {
  unlisted: { "auth-url": "http://sso.example.test/check" },
  foreign: { "auth-url": "http://auth.auth-request.svc.cluster.local/check" },
  missing: { "auth-url": "http://gone.auth-faults.svc.cluster.local/" },
  "by-client": { "auth-url": "http://$http_x_server/check" },
  method: { "auth-method": "get" },
  headers: { "auth-response-headers": "X-User, Host" },
  duration: { "auth-cache-key": "$remote_addr", "auth-cache-duration": "200 5m!" },
  map: { "auth-proxy-set-headers": "gone" },
  snippet: { "auth-snippet": "if ($request_method = OPTIONS) { return 200; }" },
  misspelt: { "auth-url": "", "auth-uri": "http://auth/", "auth-signin": "/in" },
};

const [INSIDE, DENIED, OUTSIDE] = ["10.244.200.7", "10.244.200.9", "10.244.201.7"];
const LISTS = { "whitelist-source-range": "10.244.200.0/24", "denylist-source-range": DENIED };
const BASIC = { "auth-type": "basic", "auth-secret": "users", "auth-realm": "Staff" };
const password = (text: string) => ({ authorization: `Basic ${btoa(text)}` });

function anyOf(name: string, ...requests: Omit<Request, "url">[]): Request[] {
  return requests.map((request) => ({ url: `http://${name}.satisfy-any.test/`, from: OUTSIDE, ...request }));
}

export default [
  {
    name: "auth-request",
    what: "the method, the URL and the headers of a check",
    services,
    configMaps: { headers: { "X-Team": "100% $namespace", "X-Asked": "$request_method $uri", Cookie: "" } },
    ingresses: ingressesOf("auth-request", {
      plain: {
        "auth-cache-key": "$http_authorization",
        "auth-cache-duration": "200 202 10m, 401 1m 30s",
        "auth-keepalive": "10",
        "enable-global-auth": "false",
      },
      post: { "auth-method": "POST", "auth-request-redirect": "/back!" },
      map: { "auth-proxy-set-headers": "auth-request/headers" },
      snippet: {
        "auth-snippet":
          "proxy_set_header X-Forwarded-Host $http_host;\nproxy_set_header Host sso.test;\nproxy_buffer_size 16k;",
      },
      query: {
        "auth-url":
          "http://auth.$namespace.svc/check?url=$scheme://$host$escaped_request_uri&who=$http_x_who",
      },
      path: { "auth-url": "http://auth$request_uri" },
    }),
    requests: [
      {
        url: "http://plain.auth-request.test/a",
        headers: bearer("good", {
          "x-forwarded-uri": "/public",
          "x-original-uri": "/public",
          "ssl-client-verify": "SUCCESS",
          cookie: "a=1",
        }),
        answer: {
          ...ADMITTED,
          authSaw: {
            host: "auth.auth-request.svc.cluster.local",
            cookie: "a=1",
            "x-request-id": "*",
            "x-sent-from": "nginx-ingress-controller",
            "x-forwarded-proto": null,
            "x-forwarded-uri": null,
            "x-original-uri": null,
            "ssl-client-verify": null,
          },
        },
      },
      {
        url: "http://post.auth-request.test/a?b",
        headers: bearer("good"),
        answer: {
          ...ADMITTED,
          authSaw: {
            method: "POST",
            bytes: 0,
            "x-original-uri": "/a?b",
            "x-scheme": "http",
            "x-auth-request-redirect": "/back!",
          },
        },
      },
      {
        url: "http://map.auth-request.test/a?b",
        headers: bearer("good", { cookie: "a=1", "x-team": "other" }),
        answer: {
          ...ADMITTED,
          authSaw: { "x-team": "100% auth-request", "x-asked": "GET /a", cookie: null },
        },
      },
      {
        url: "http://snippet.auth-request.test/",
        headers: bearer("good"),
        answer: {
          ...ADMITTED,
          authSaw: { "x-forwarded-host": "snippet.auth-request.test", host: "sso.test" },
        },
      },
      {
        url: "http://query.auth-request.test/a?b=c",
        headers: bearer("good", { "x-who": "a HTTP/1.1" }),
        answer: {
          ...ADMITTED,
          authSaw: { path: "/check?url=http://query.auth-request.test%2Fa%3Fb%3Dc&who=a%20HTTP/1.1" },
        },
      },
      {
        url: "http://path.auth-request.test/a?b=c",
        headers: bearer("good"),
        answer: { ...ADMITTED, authSaw: { path: "/a?b=c" } },
      },
    ],
    events: { plain: [/auth-cache-key.*No verdict is cached/] },
  },
  {
    name: "auth-refusals",
    what: "what a refusal passes on, and where a client signs in",
    services,
    ingresses: ingressesOf("auth-refusals", {
      plain: { "auth-always-set-cookie": "yes" },
      always: { "auth-always-set-cookie": "true" },
      param: { "auth-signin": "/in?app=1", "auth-signin-redirect-param": "next" },
    }),
    requests: [
      {
        url: "http://plain.auth-refusals.test/",
        headers: bearer("stale"),
        answer: { status: 401, cookie: null, headers: { "x-why": null } },
      },
      {
        url: "http://always.auth-refusals.test/",
        headers: bearer("banned"),
        answer: { status: 403, cookie: /^session/ },
      },
      {
        url: "http://param.auth-refusals.test/a",
        headers: bearer("stale"),
        answer: {
          status: 302,
          cookie: /^session/,
          location: "http://param.auth-refusals.test/in?app=1&next=http://param.auth-refusals.test%2Fa",
        },
      },
    ],
  },
  {
    name: "auth-own-host",
    what: "as oauth2-proxy's guide has it, the auth-url is another Ingress's path on the same host",
    services,
    certificates: { tls: ["auth-own-host.test"] },
    ingresses: [
      nginxIngress("app", "auth-own-host.test", {
        tls: "tls",
        annotations: {
          "auth-url": "https://$host/oauth2/auth",
          "auth-signin": "https://$host/oauth2/start?rd=$escaped_request_uri",
        },
      }),
      nginxIngress("proxy", "auth-own-host.test", { tls: "tls", paths: { "/oauth2": "auth" } }),
      nginxIngress("alone", "alone.auth-own-host.test", {
        annotations: { "auth-url": "https://$host/oauth2/auth" },
      }),
    ],
    requests: [
      {
        url: "https://auth-own-host.test/a",
        answer: { status: 302, location: "https://auth-own-host.test/oauth2/start?rd=%2Fa" },
      },
      {
        url: "https://auth-own-host.test/a",
        headers: bearer("good"),
        answer: {
          ...ADMITTED,
          authSaw: { path: "/oauth2/auth", host: "auth-own-host.test", "x-forwarded-proto": "https" },
        },
      },
      { url: "http://alone.auth-own-host.test/", headers: bearer("good"), answer: CLOSED },
    ],
    events: { alone: [/add "https:\/\/alone\.auth-own-host\.test\/oauth2\/auth" to limits\.allowedURLs/] },
  },
  {
    name: "auth-certificate",
    what: "the server is told about the client's certificate",
    services,
    certificates: { tls: ["app.auth-certificate.test"], alice: ["alice"] },
    ingresses: ingressesOf("auth-certificate", {
      app: { "auth-tls-secret": "auth-certificate/tls", "auth-tls-verify-client": "optional" },
    }),
    requests: [
      ["alice", "SUCCESS", "CN=alice"],
      [undefined, "NONE", null],
    ].map(([clientCertificate, verify, subject]) => ({
      url: "https://app.auth-certificate.test/",
      clientCertificate,
      headers: bearer("good", { "ssl-client-verify": "FORGED", "ssl-client-subject-dn": "CN=root" }),
      answer: { ...ADMITTED, authSaw: { "ssl-client-verify": verify, "ssl-client-subject-dn": subject } },
    })),
  },
  {
    name: "auth-faults",
    what: "a check that cannot be made as written closes its paths",
    services,
    ingresses: ingressesOf("auth-faults", BROKEN),
    requests: Object.keys(BROKEN).map((name) => ({
      url: `http://${name}.auth-faults.test/`,
      headers: bearer("good"),
      answer: CLOSED,
    })),
  },
  {
    name: "satisfy-any",
    what: "an address, a password or the server's approval is enough",
    services,
    secrets: { users: { auth: "carol:{SHA}X9zPCbMFzMPlYX7+7QubnxKI7iM=" } },
    ingresses: ingressesOf("satisfy-any", {
      server: { satisfy: "any", ...LISTS, "auth-response-headers": "X-User" },
      three: { satisfy: "any", ...LISTS, ...BASIC },
      denied: { satisfy: "any", "denylist-source-range": DENIED },
      alone: { satisfy: "any", ...LISTS, "auth-url": "" },
    }),
    requests: [
      ...anyOf(
        "server",
        {
          from: INSIDE,
          headers: { "x-user": "root" },
          answer: { ...ADMITTED, backendSaw: { "x-user": null } },
        },
        { headers: { "x-forwarded-for": INSIDE }, answer: { status: 401 } },
        { from: DENIED, answer: { status: 401 } },
        { headers: bearer("good"), answer: { ...ADMITTED, backendSaw: { "x-user": "ann" } } },
      ),
      ...anyOf(
        "three",
        { from: INSIDE, answer: ADMITTED },
        { answer: { status: 401 } },
        { headers: bearer("good"), answer: ADMITTED },
        { headers: password("carol:singer"), answer: { ...ADMITTED, backendSaw: { authorization: null } } },
        { headers: password("carol:wrong"), answer: { status: 401 } },
      ),
      ...anyOf(
        "denied",
        { answer: { status: 401 } },
        { from: DENIED, headers: bearer("good"), answer: ADMITTED },
      ),
      ...anyOf("alone", { from: INSIDE, answer: ADMITTED }, { answer: { status: 403 } }),
    ],
  },
] satisfies Scenario[];
