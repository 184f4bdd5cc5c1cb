/* A scenario that would change every other one, and so has a cluster of its own. */
import { nginxIngress, type Scenario } from "./scenario.ts";

const WITHOUT_AUTH = { "enable-global-auth": "false" };
const withSnippet = (name: string, text: string) =>
  nginxIngress(name, `${name}.whole.test`, {
    annotations: { ...WITHOUT_AUTH, "configuration-snippet": text },
  });
const fromCatchAll = { status: 200, backend: "fallback" };

export const WHOLE_CLUSTER: Scenario = {
  name: "whole",
  what: "a default backend with no rules, the global authorization server, and snippets that are off",
  services: {
    web: {},
    fallback: {},
    auth: { port: 4180, auth: { "Bearer good": { status: 200 }, otherwise: { status: 401 } } },
  },
  configMaps: { settings: { "global-auth-url": "http://auth.whole.svc.cluster.local:4180/check" } },
  ingresses: [
    nginxIngress("catch-all", undefined, {
      annotations: WITHOUT_AUTH,
      spec: { rules: [], defaultBackend: { service: { name: "fallback", port: { number: 80 } } } },
    }),
    nginxIngress("asks", "asks.whole.test"),
    nginxIngress("open", "open.whole.test", { annotations: WITHOUT_AUTH, paths: { "/app": "web" } }),
    withSnippet("header", 'more_set_headers "X-Set: 1";'),
    withSnippet("guard", "deny all;"),
  ],
  requests: [
    { url: "http://unknown.test/a", answer: fromCatchAll },
    { url: "https://unknown.test/a", answer: { ...fromCatchAll, certificate: "default" } },
    { url: "https://192.0.2.1/", sni: "", answer: fromCatchAll },
    { url: "http://open.whole.test/other", answer: { status: 404, backend: null } },
    { url: "http://open.whole.test/app", answer: { status: 200, backend: "web" } },
    { url: "http://asks.whole.test/", answer: { status: 401, backend: null } },
    { url: "https://asks.whole.test/", answer: { status: 401, backend: null } },
    {
      url: "http://asks.whole.test/",
      headers: { authorization: "Bearer good" },
      answer: { status: 200, backend: "web" },
    },
    { url: "http://header.whole.test/", answer: { status: 200, headers: { "x-set": null } } },
    { url: "http://guard.whole.test/", answer: { status: 503, backend: null } },
  ],
  events: {
    header: [/IgnoredAnnotation.*allowSnippets is off/],
    guard: [/UnsupportedAccessControl.*allowSnippets is off/],
  },
};
