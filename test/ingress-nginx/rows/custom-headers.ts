import { nginxIngress, type Scenario } from "../scenario.ts";

/** The ConfigMap of every scenario here. It changes nothing but what `custom-headers` may set. */
export const SETTINGS = { namespace: "custom-headers", name: "settings" };

const using = (name: string) =>
  nginxIngress(name, `${name}.custom-headers.test`, {
    annotations: { "custom-headers": `custom-headers/${name}` },
  });

export default [
  {
    name: "custom-headers",
    what: "response headers from a ConfigMap, as far as the administrator allows them",
    services: { web: { headers: { "x-team": "backend" } } },
    configMaps: {
      settings: { "global-allowed-response-headers": "X-Team, X-Cost" },
      allowed: { "X-Team": "shop", "X-Cost": "$5 or 100%" },
      unlisted: { "X-Team": "shop", "X-Other": "1" },
    },
    ingresses: ["allowed", "unlisted", "missing"].map(using),
    requests: [
      {
        url: "http://allowed.custom-headers.test/",
        answer: { status: 200, headers: { "x-team": "shop", "x-cost": "$5 or 100%" } },
      },
      { url: "http://unlisted.custom-headers.test/", answer: { status: 503, backend: null } },
      { url: "http://missing.custom-headers.test/", answer: { status: 503, backend: null } },
    ],
    events: { unlisted: [/custom-headers.*global-allowed-response-headers/] },
  },
] satisfies Scenario[];
