import { routePolicy } from "../../cluster/objects.ts";
import { nginxIngress, type Scenario } from "../scenario.ts";

const pages = { "custom-http-errors": "403,404,503", "default-backend": "errors" };
const paths = { "/gone": "gone", "/empty": "empty" };

export default [
  {
    name: "page-sources",
    what: "who gets an error page, and what its Service learns",
    services: { gone: { status: 404 }, empty: { pods: 0 }, errors: { headers: { "x-page": "yes" } } },
    ingresses: [
      nginxIngress("all", "page-sources.test", { annotations: pages, paths }),
      nginxIngress("own", "own.page-sources.test", {
        annotations: { ...pages, "disable-proxy-intercept-errors": "true" },
        paths,
      }),
      nginxIngress("guarded", "guarded.page-sources.test", { annotations: pages, paths }),
      nginxIngress("alone", "alone.page-sources.test", {
        annotations: { "custom-http-errors": "404" },
        paths,
      }),
    ],
    objects: ({ namespace }) => [
      routePolicy(`${namespace}/nobody`, ["Ingress/guarded"], {
        ipAllowPolicy: [{ source: "Peer", cidr: "192.0.2.1/32" }],
      }),
    ],
    requests: [
      {
        url: "http://page-sources.test/gone",
        answer: { status: 200, backend: "errors", headers: { "x-page": "yes" } },
      },
      {
        url: "http://page-sources.test/empty/x?y=1",
        method: "POST",
        bytes: 5,
        answer: {
          status: 200,
          backend: "errors",
          backendSaw: { path: "/empty/x?y=1", bytes: 5, "x-code": "503", "x-service-name": "empty" },
        },
      },
      { url: "http://own.page-sources.test/gone", answer: { status: 404, backend: "gone" } },
      { url: "http://own.page-sources.test/no-path", answer: { status: 200, backend: "errors" } },
      { url: "http://guarded.page-sources.test/gone?secret", answer: { status: 403 } },
      { url: "http://alone.page-sources.test/gone", answer: { status: 404, backend: "gone" } },
    ],
    events: { alone: [/custom-http-errors.*has no default backend/] },
  },
  {
    name: "body-default",
    what: "a RoutePolicy's body limit replaces the default, and not an annotation",
    services: { web: {} },
    ingresses: [
      nginxIngress("plain", "body-default.test"),
      nginxIngress("own", "own.body-default.test", { annotations: { "proxy-body-size": "2k" } }),
    ],
    objects: ({ namespace }) => [
      routePolicy(`${namespace}/small`, ["Ingress/plain", "Ingress/own"], { maxRequestBodySize: "1Ki" }),
    ],
    requests: [
      { url: "http://body-default.test/", method: "POST", bytes: 1025, answer: { status: 413 } },
      { url: "http://own.body-default.test/", method: "POST", bytes: 2048, answer: { status: 200 } },
      {
        url: "http://own.body-default.test/",
        method: "POST",
        bytes: 2049,
        chunked: true,
        answer: { status: 413 },
      },
    ],
  },
] satisfies Scenario[];
