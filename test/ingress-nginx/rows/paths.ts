import { nginxIngress, type Scenario } from "../scenario.ts";

const saw = (backend: string, path: string) => ({ status: 200, backend, backendSaw: { path } });
const backend = (name: string) => ({ service: { name, port: { number: 80 } } });

export default [
  {
    name: "sent-paths",
    what: "no spelling of a path reaches what its route does not offer",
    services: { web: { headers: { server: "php" } } },
    ingresses: [
      nginxIngress("open", "sent-paths.test", { paths: { "/img": "web" } }),
      nginxIngress("beside", "guarded.sent-paths.test"),
      nginxIngress("guarded", "guarded.sent-paths.test", {
        paths: { "/admin": "web" },
        annotations: { "configuration-snippet": "allow 192.0.2.1; deny all;" },
      }),
    ],
    requests: [
      { url: "http://sent-paths.test/img", answer: { ...saw("web", "/img"), headers: { server: null } } },
      { url: "http://sent-paths.test/private/../img//a", answer: saw("web", "/img/a") },
      { url: "http://sent-paths.test/private/%2E%2e/img", answer: saw("web", "/img") },
      { url: "http://sent-paths.test/private\\..\\img", answer: saw("web", "/img") },
      { url: "http://guarded.sent-paths.test//x/admin", answer: saw("web", "/x/admin") },
      { url: "http://guarded.sent-paths.test/%61dmin", answer: { status: 403 } },
      { url: "http://guarded.sent-paths.test/%2Fadmin", answer: { status: 403 } },
      { url: "http://guarded.sent-paths.test/admin%2Fusers", answer: { status: 403 } },
    ],
  },
  {
    name: "regex-order",
    what: "a regex host ranks by the length of the text, and a regex that RE2 lacks holds only its own paths",
    services: { web: {}, api: {} },
    ingresses: [
      nginxIngress("all", "regex-order.test", {
        paths: { "/(.*)": "web" },
        annotations: { "rewrite-target": "/site/$1$2" },
      }),
      nginxIngress("api", "regex-order.test", { paths: { "/api": "api", "/private/(?!open)": "api" } }),
    ],
    requests: [
      { url: "http://regex-order.test/a/b", answer: saw("web", "/site/a/b") },
      { url: "http://regex-order.test/API/users", answer: saw("api", "/API/users") },
      { url: "http://regex-order.test/api", answer: saw("web", "/site/api") },
      { url: "http://regex-order.test/Private/x", answer: { status: 503 } },
      { url: "http://regex-order.test/..%2Fsecret", answer: { status: 403 } },
    ],
    events: { api: [/PathMatchConditionsNotValid.*not an RE2 regex/] },
  },
  {
    name: "host-root",
    what: "the oldest Ingress has the paths that nobody wrote, under its own annotations",
    services: { web: {}, first: {}, second: {} },
    ingresses: [
      nginxIngress("first", "host-root.test", {
        paths: { "/a": "web" },
        annotations: { "configuration-snippet": 'more_set_headers "X-Of: first";' },
        spec: { defaultBackend: backend("first") },
      }),
      nginxIngress("second", "host-root.test", {
        paths: { "/b": "web", "/a": "second" },
        spec: { defaultBackend: backend("second") },
      }),
    ],
    requests: [
      {
        url: "http://host-root.test/other",
        answer: { status: 200, backend: "first", headers: { "x-of": "first" } },
      },
      { url: "http://host-root.test/a", answer: { status: 200, backend: "web" } },
      { url: "http://host-root.test/b", answer: { status: 200, backend: "web", headers: { "x-of": null } } },
    ],
    events: { second: [/RouteConflict/, /defaultBackend: is not used/] },
  },
] satisfies Scenario[];
