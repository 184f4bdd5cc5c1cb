import { expect } from "vitest";
import { ECHO } from "../pods.ts";
import { nginxIngress, type Scenario } from "../scenario.ts";

const canary = (name: string, host: string, annotations: object, options: object = {}) =>
  nginxIngress(name, host, {
    paths: { "/": "next" },
    annotations: { canary: "true", ...annotations },
    ...options,
  });

const from = (backend: string) => ({ status: 200, backend });

/** The Services that answer the requests of one session, which begins on the canary. */
async function sessionFromCanary(envoy, url: string): Promise<Set<string>> {
  const first = await envoy.request(url, { headers: { "x-canary": "always" } });
  const cookie = first.headers["set-cookie"][0].split(";")[0];
  const answers = await Promise.all([1, 2, 3].map(() => envoy.request(url, { headers: { cookie } })));
  return new Set(answers.map(({ headers }) => JSON.parse(atob(headers[ECHO])).service));
}

export default [
  {
    name: "canary-pattern",
    what: "a canary has its primary's annotations, on every path to that Service",
    services: { web: {}, next: {}, other: {} },
    ingresses: [
      nginxIngress("main", "canary-pattern.test", {
        annotations: { "rewrite-target": "/inner" },
        paths: { "/a": "web", "/b": "web", "/c": "other" },
      }),
      canary(
        "canary",
        "canary-pattern.test",
        {
          "canary-by-header": "X-Agent",
          "canary-by-header-pattern": "Beta[0-9]",
          "rewrite-target": "/unread",
        },
        { paths: { "/a": "next" } },
      ),
    ],
    requests: [
      ...Object.entries({ "/a": "next", "/b": "next", "/c": "other" }).map(([path, backend]) => ({
        url: `http://canary-pattern.test${path}`,
        headers: { "x-agent": "app Beta2 (test)" },
        answer: { ...from(backend), backendSaw: { path: "/inner" } },
      })),
      ...["beta2", "always"].map((value) => ({
        url: "http://canary-pattern.test/a",
        headers: { "x-agent": value },
        answer: from("web"),
      })),
    ],
  },
  {
    name: "canary-total",
    what: "a weight out of another total",
    services: { web: {}, next: {} },
    ingresses: [
      nginxIngress("main", "canary-total.test"),
      canary("canary", "canary-total.test", { "canary-weight": "500", "canary-weight-total": "1000" }),
    ],
    requests: ["web", "next"].map((backend) => ({
      url: "http://canary-total.test/",
      times: 40,
      atLeastOnce: true,
      answer: from(backend),
    })),
  },
  {
    name: "canary-idle",
    what: "a canary without endpoints, without a primary, or of another namespace gets nothing",
    services: { web: {}, next: {}, empty: { pods: 0 } },
    ingresses: [
      ...["empty", "foreign"].map((name) =>
        nginxIngress(`${name}-main`, `${name}.canary-idle.test`, { paths: { "/": "web" } }),
      ),
      canary("empty", "empty.canary-idle.test", { "canary-weight": "100" }, { paths: { "/": "empty" } }),
      canary(
        "foreign",
        "foreign.canary-idle.test",
        { "canary-weight": "100" },
        { namespace: "canary-idle-other" },
      ),
      canary("alone", "alone.canary-idle.test", { "canary-weight": "100" }),
    ],
    requests: [
      { url: "http://empty.canary-idle.test/", answer: from("web") },
      { url: "http://foreign.canary-idle.test/", answer: from("web") },
      { url: "http://alone.canary-idle.test/", answer: { status: 404 } },
    ],
    events: { foreign: [/in another namespace/], alone: [/no other Ingress has this host and path/] },
  },
  ...Object.entries({ sticky: "next", legacy: "web" }).map(([behavior, service]) => {
    const host = `canary-${behavior}.test`;
    return {
      name: `canary-${behavior}`,
      what: `a session that began on the canary goes on with ${service}`,
      services: { web: {}, next: {} },
      ingresses: [
        nginxIngress("main", host, { annotations: { affinity: "cookie" } }),
        canary("canary", host, { "canary-by-header": "X-Canary", "affinity-canary-behavior": behavior }),
      ],
      requests: [
        { url: `http://${host}/`, answer: from("web") },
        { url: `http://${host}/`, sendCookie: true, headers: { "x-canary": "always" }, answer: from("web") },
      ],
      async check(envoy) {
        expect(await sessionFromCanary(envoy, `http://${host}/`)).toEqual(new Set([service]));
      },
    };
  }),
] satisfies Scenario[];
