import { expect } from "vitest";
import { routePolicy } from "../../cluster/objects.ts";
import { eventually } from "../../support/stage.ts";
import { nginxIngress, type Scenario } from "../scenario.ts";

const PASSED = { "ssl-passthrough": "true" };

export default [
  {
    name: "server-alias",
    what: "an alias has its namespace's paths, their redirect to HTTPS and a certificate that covers it",
    services: { web: {}, other: {} },
    certificates: { tls: ["server-alias.test", "one.server-alias.test"] },
    ingresses: [
      nginxIngress("app", "server-alias.test", {
        annotations: {
          "server-alias": "one.server-alias.test,two.server-alias.test, real.server-alias.test, ~^x",
        },
        tls: "tls",
      }),
      nginxIngress("foreign", "server-alias.test", {
        namespace: "server-alias-other",
        paths: { "/foreign": "other" },
      }),
      nginxIngress("real", "real.server-alias.test", { paths: { "/": "other" } }),
    ],
    requests: [
      {
        url: "http://one.server-alias.test/a",
        answer: { status: 308, location: "https://one.server-alias.test/a" },
      },
      { url: "https://one.server-alias.test/", answer: { status: 200, backend: "web", certificate: "tls" } },
      {
        url: "https://two.server-alias.test/",
        answer: { status: 200, backend: "web", certificate: "default" },
      },
      { url: "https://one.server-alias.test/foreign", answer: { status: 200, backend: "web" } },
      { url: "http://real.server-alias.test/", answer: { status: 200, backend: "other" } },
    ],
    events: { app: [/other namespaces/, /is not a host name/, /an Ingress has a rule for it/] },
  },
  {
    name: "to-bare",
    what: "www redirects to the bare name, and keeps an ACME challenge",
    services: { web: {}, solver: {} },
    ingresses: [
      nginxIngress("app", "to-bare.test", { annotations: { "from-to-www-redirect": "true" } }),
      nginxIngress("solver", "www.to-bare.test", { paths: { "/.well-known/acme-challenge/t": "solver" } }),
    ],
    requests: [
      {
        url: "http://www.to-bare.test/a/?b=1",
        answer: { status: 308, location: "http://to-bare.test/a/?b=1" },
      },
      {
        url: "https://www.to-bare.test/a/",
        answer: { status: 308, location: "https://to-bare.test/a", certificate: "default" },
      },
      {
        url: "http://www.to-bare.test/.well-known/acme-challenge/t",
        answer: { status: 200, backend: "solver" },
      },
    ],
  },
  {
    name: "passthrough",
    what: "TLS reaches the backend, unless that would bypass an access control or take another namespace's host",
    services: { secure: { tls: "backend" }, web: {} },
    certificates: { backend: ["passthrough.test"], client: ["client.test"] },
    ingresses: [
      nginxIngress("app", "passthrough.test", {
        annotations: { ...PASSED, "force-ssl-redirect": "true" },
        paths: { "/": "secure" },
      }),
      nginxIngress("guarded", "guarded.passthrough.test", { annotations: PASSED, paths: { "/": "secure" } }),
      nginxIngress("first", "taken.passthrough.test", { paths: { "/first": "web" } }),
      nginxIngress("late", "taken.passthrough.test", {
        namespace: "passthrough-other",
        annotations: PASSED,
        paths: { "/": "secure" },
      }),
    ],
    objects: () => [
      routePolicy("passthrough/office", ["Ingress/guarded"], {
        ipAllowPolicy: [{ source: "Peer", cidr: "192.0.2.0/24" }],
      }),
    ],
    requests: [
      {
        url: "https://passthrough.test/a",
        clientCertificate: "client",
        answer: {
          status: 200,
          certificate: "backend",
          backendSaw: { sni: "passthrough.test", client: "client", "x-forwarded-for": null },
        },
      },
      { url: "http://passthrough.test/a", answer: { status: 308 } },
      { url: "https://guarded.passthrough.test/", answer: { status: 0 } },
      {
        url: "https://taken.passthrough.test/first",
        answer: { status: 200, backend: "web", certificate: "default" },
      },
    ],
    events: { guarded: [/would bypass an IP filter/], late: [/decides the TLS of that host/] },
  },
  {
    name: "mirror",
    what: "a Service of the namespace gets a copy, and a URL that is not allowed gets none",
    services: { web: {}, copy: {} },
    ingresses: [
      nginxIngress("app", "mirror.test", {
        annotations: {
          "mirror-target": "http://copy.mirror.svc.cluster.local$request_uri",
          "mirror-host": "shadow.test",
        },
      }),
      nginxIngress("outside", "outside.mirror.test", {
        annotations: { "mirror-target": "https://copy.invalid/$request_uri" },
      }),
    ],
    requests: [
      { url: "http://outside.mirror.test/", answer: { status: 200, backend: "web" } },
      { url: "http://mirror.test/a?b=1", method: "POST", bytes: 5, answer: { status: 200, backend: "web" } },
    ],
    async check(_envoy, { seen }) {
      await eventually(async () =>
        expect(seen.copy).toMatchObject([{ host: "shadow.test", path: "/a?b=1", bytes: 5 }]),
      );
      seen.copy.length = 0;
    },
    events: { outside: [/limits\.allowedURLs/] },
  },
  {
    name: "host-variable",
    what: "$host has neither the port nor the letter case of the request's Host",
    services: { web: {} },
    ingresses: [
      nginxIngress("app", "host-variable.test", {
        annotations: {
          "configuration-snippet": "proxy_set_header X-Name $host; proxy_set_header X-Sent $http_host;",
        },
      }),
    ],
    requests: [
      {
        url: "http://host-variable.test/",
        headers: { host: "Host-Variable.test:8080" },
        answer: {
          status: 200,
          backendSaw: { "x-name": "host-variable.test", "x-sent": "Host-Variable.test:8080" },
        },
      },
    ],
  },
] satisfies Scenario[];
