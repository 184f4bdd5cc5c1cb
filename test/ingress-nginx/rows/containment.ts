import { hostGrant, ingressPath, root, route } from "../../cluster/objects.ts";
import { nginxIngress, type Scenario } from "../scenario.ts";

const from = (backend: string) => ({ status: 200, backend });

export default [
  {
    name: "other-team",
    what: "what acts on a whole host does not reach another namespace's paths",
    services: { web: {}, theirs: {} },
    ingresses: [
      nginxIngress("first", "other-team.test", { paths: { "/": "web", "/shop": "web" } }),
      nginxIngress("second", "other-team.test", {
        namespace: "other-team-second",
        tls: "missing",
        annotations: { "rewrite-target": "/$1", "app-root": "/theirs" },
        paths: { "/theirs/(.*)": "theirs", "/s(.*)": "theirs" },
      }),
    ],
    requests: [
      { url: "http://other-team.test/", answer: from("web") },
      {
        url: "http://other-team.test/shop/cart",
        answer: { ...from("web"), backendSaw: { path: "/shop/cart" } },
      },
      { url: "http://other-team.test/theirs/a", answer: { status: 308 } },
      { url: "https://other-team.test/THEIRS/a", answer: { ...from("theirs"), backendSaw: { path: "/a" } } },
    ],
    events: {
      first: [
        /AnnotationDiffers.*use-regex.*another namespace/,
        /AnnotationDiffers.*ssl-redirect.*younger Ingress/,
      ],
      second: [/AnnotationDiffers.*app-root.*another namespace/],
    },
  },
  {
    name: "other-apis",
    what: "the default certificate changes nothing for other APIs, classes and granted names",
    services: { web: {}, wild: {} },
    certificates: { tls: ["*.tls.other-apis.test", "secure.other-apis.test"] },
    ingresses: [
      nginxIngress("wild", "*.other-apis.test", { paths: { "/": "wild" } }),
      nginxIngress("classic", "classic.other-apis.test", {
        spec: {
          ingressClassName: "bulkhead",
          rules: [
            {
              host: "classic.other-apis.test",
              http: { paths: [ingressPath("/text", "web", "ImplementationSpecific")] },
            },
          ],
        },
      }),
      nginxIngress("broken", "broken-class.other-apis.test", {
        tls: "missing",
        spec: { ingressClassName: "bulkhead" },
      }),
      nginxIngress("guest", "broken.other-apis.test", { paths: { "/guest": "wild" } }),
      nginxIngress("certified", "*.tls.other-apis.test", { tls: "tls", paths: { "/": "wild" } }),
      nginxIngress("named", "named.tls.other-apis.test"),
      nginxIngress("stranger", "stranger.tls.other-apis.test", { namespace: "other-apis-stranger" }),
    ],
    objects: () => [
      root("other-apis/broken", "broken.other-apis.test", {
        tls: { secretName: "missing" },
        routes: [route("/", "web")],
      }),
      root("other-apis/secure", "secure.other-apis.test", {
        tls: { secretName: "tls" },
        routes: [route("/", "web")],
      }),
      root("other-apis/plain", "plain.other-apis.test", { routes: [route("/", "web")] }),
      hostGrant("other-apis", ["granted.other-apis.test"], ["somebody-else"]),
    ],
    requests: [
      { url: "https://any.other-apis.test/", answer: { ...from("wild"), certificate: "default" } },
      { url: "https://broken.other-apis.test/guest", answer: { status: 0 } },
      { url: "https://broken-class.other-apis.test/", answer: { status: 0 } },
      { url: "https://broken.other-apis.test/guest", sni: "any.other-apis.test", answer: { status: 421 } },
      { url: "https://secure.other-apis.test/", sni: "", answer: { status: 421 } },
      { url: "https://plain.other-apis.test/", answer: { status: 421 } },
      { url: "https://classic.other-apis.test/text", answer: { status: 421 } },
      { url: "https://granted.other-apis.test/", answer: { status: 404, backend: null } },
      { url: "http://granted.other-apis.test/", answer: { status: 404, backend: null } },
      {
        url: "http://classic.other-apis.test/textual",
        headers: { x_under: "1", "x-forwarded-for": "192.0.2.1", "accept-encoding": "identity" },
        answer: {
          ...from("web"),
          headers: { server: "envoy" },
          backendSaw: {
            x_under: "1",
            "x-real-ip": null,
            "x-bulkhead-forwarded-for": null,
            "x-forwarded-for": /^192.0.2.1,/,
          },
        },
      },
      { url: "https://named.tls.other-apis.test/", answer: { ...from("web"), certificate: "tls" } },
      { url: "http://named.tls.other-apis.test/", answer: { status: 308 } },
      { url: "https://stranger.tls.other-apis.test/", answer: { ...from("web"), certificate: "default" } },
    ],
  },
] satisfies Scenario[];
