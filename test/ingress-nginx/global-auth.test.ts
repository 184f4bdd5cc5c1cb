/* The ConfigMap's `global-auth-*`, behind a load balancer whose X-Forwarded-For is believed. */
import { test } from "vitest";
import { useCluster } from "../support/stage.ts";
import { nginxIngress, type Scenario } from "./scenario.ts";
import { expectScenario, useScenarios } from "./stage.ts";

const [PROXY, STRANGER] = ["10.244.201.1", "10.244.202.1"];
const FROM_OFFICE = { "x-forwarded-for": "192.0.2.7" };

const scenario: Scenario = {
  name: "global",
  what: "one server for every Ingress",
  services: {
    web: {},
    auth: { auth: { good: { status: 200, headers: { "x-user": "ann" } }, otherwise: { status: 401 } } },
  },
  configMaps: {
    settings: {
      "global-auth-url": "http://auth.global.svc.cluster.local/check",
      "global-auth-method": "POST",
      "global-auth-signin": "https://sso.test/in",
      "global-auth-signin-redirect-param": "next",
      "global-auth-response-headers": "X-User",
      "global-auth-snippet": "proxy_set_header X-Team $namespace;",
      "use-forwarded-headers": "true",
      "proxy-real-ip-cidr": "10.244.201.0/24",
    },
  },
  ingresses: [
    nginxIngress("app", "global.test", { namespace: "shop" }),
    nginxIngress("open", "open.global.test", { annotations: { "enable-global-auth": "false" } }),
    nginxIngress("office", "office.global.test", {
      annotations: { satisfy: "any", "allowlist-source-range": "192.0.2.0/24" },
    }),
  ],
  requests: [
    {
      url: "http://global.test/a",
      answer: { status: 302, location: "https://sso.test/in?next=http://global.test%2Fa" },
    },
    {
      url: "http://global.test/",
      from: PROXY,
      headers: { authorization: "good", ...FROM_OFFICE },
      answer: {
        status: 200,
        backendSaw: { "x-user": "ann" },
        authSaw: { method: "POST", "x-team": "shop", "x-real-ip": "192.0.2.7" },
      },
    },
    { url: "http://open.global.test/", answer: { status: 200 } },
    { url: "http://office.global.test/", from: PROXY, headers: FROM_OFFICE, answer: { status: 200 } },
    { url: "http://office.global.test/", from: STRANGER, headers: FROM_OFFICE, answer: { status: 302 } },
  ],
};

const stage = useScenarios(useCluster(), [scenario], {
  ingressNginx: { classes: ["nginx"], configMap: { namespace: "global", name: "settings" } },
});

test(scenario.what, () => expectScenario(scenario, stage));
