import { nginxIngress, type Scenario } from "../scenario.ts";

export default [
  {
    name: "https-redirect",
    what: "the options of the redirect to HTTPS, which also covers the paths that nobody wrote",
    services: { web: {} },
    certificates: { tls: ["https-redirect.test"] },
    ingresses: [
      nginxIngress("plain", "https-redirect.test", { tls: "tls", paths: { "/plain": "web" } }),
      nginxIngress("slash", "https-redirect.test", {
        annotations: { "preserve-trailing-slash": "true" },
        paths: { "/slash": "web" },
      }),
      nginxIngress("port", "https-redirect.test", {
        annotations: { "use-port-in-redirects": "true" },
        paths: { "/port": "web" },
      }),
    ],
    requests: [
      {
        url: "http://https-redirect.test:8080/plain/",
        answer: { status: 308, location: "https://https-redirect.test/plain" },
      },
      {
        url: "http://https-redirect.test/plain/?a=1",
        answer: { status: 308, location: "https://https-redirect.test/plain/?a=1" },
      },
      {
        url: "http://https-redirect.test/slash/",
        answer: { status: 308, location: "https://https-redirect.test/slash/" },
      },
      {
        url: "http://https-redirect.test/port",
        answer: { status: 308, headers: { location: "https://https-redirect.test:443/port" } },
      },
      {
        url: "http://https-redirect.test/",
        answer: { status: 308, location: "https://https-redirect.test/" },
      },
      {
        url: "https://https-redirect.test/other",
        answer: { status: 404, headers: { "strict-transport-security": "*" } },
      },
      {
        url: "https://https-redirect.test/plain",
        sni: "",
        answer: { status: 200, backend: "web", certificate: "default" },
      },
      { url: "https://unknown.https-redirect.test/", answer: { status: 404, certificate: "default" } },
    ],
    events: { port: [/AnnotationDiffers.*use-port-in-redirects/] },
  },
  {
    name: "own-redirects",
    what: "redirects with a status or variables, which need no Service",
    services: { web: {} },
    ingresses: [
      nginxIngress("away", "own-redirects.test", {
        annotations: {
          "temporal-redirect": "https://new.test$request_uri",
          "temporal-redirect-code": "307",
          "permanent-redirect": "https://loses.test",
        },
        paths: { "/away": "missing" },
      }),
      nginxIngress("relative", "relative.own-redirects.test", {
        annotations: { "relative-redirects": "true" },
        paths: { "/dir/": "web" },
      }),
      nginxIngress("url", "url.own-redirects.test", {
        annotations: { "rewrite-target": "https://new.test/to/$1" },
        paths: { "/from/(.*)": "missing" },
      }),
      nginxIngress("joined", "joined.own-redirects.test", {
        annotations: { "rewrite-target": "https://new.test$1" },
        paths: { "/from(.*)": "web" },
      }),
      nginxIngress("fixed", "fixed.own-redirects.test", {
        annotations: { "rewrite-target": "https://new.test/" },
      }),
    ],
    requests: [
      {
        url: "http://own-redirects.test/away/a%20b?x=1",
        answer: { status: 307, location: "https://new.test/away/a%20b?x=1" },
      },
      {
        url: "http://relative.own-redirects.test/dir?x=1",
        answer: { status: 301, headers: { location: "/dir/?x=1" } },
      },
      {
        url: "http://relative.own-redirects.test/dir",
        answer: { status: 301, headers: { location: "/dir/" } },
      },
      {
        url: "http://url.own-redirects.test/from/a/b?x=1",
        answer: { status: 302, location: "https://new.test/to/a/b?x=1" },
      },
      {
        url: "http://joined.own-redirects.test/from/a",
        answer: { status: 302, location: "https://new.test/a" },
      },
      {
        url: "http://joined.own-redirects.test/from.evil.test",
        answer: { status: 302, location: "https://new.test/.evil.test" },
      },
      {
        url: "http://fixed.own-redirects.test/a?x=1",
        answer: { status: 302, location: "https://new.test/?x=1" },
      },
    ],
  },
] satisfies Scenario[];
