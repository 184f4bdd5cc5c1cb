/* Seeded hostile values in every annotation of ingress-nginx, judged by the model and by the bytes that Envoy would get. */

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { NGINX_PREFIX } from "../../src/dag/ingress/nginx/family.ts";
import { ROWS } from "../../src/dag/ingress/nginx/table.ts";
import { backendsOf, type Host } from "../../src/model/index.ts";
import { createCa, issueCertificate } from "../../src/pki/issue.ts";
import { object, service } from "../cluster/objects.ts";
import { DIFFERENCES } from "../ingress-nginx/differences.ts";
import { describeCase, hostileCases, INJECTED, SECRET_HEADER } from "../ingress-nginx/hostile-values.ts";
import { ingressObject, type Scenario } from "../ingress-nginx/scenario.ts";
import { loadRows, RECORDED } from "../ingress-nginx/stage.ts";
import { WHOLE_CLUSTER } from "../ingress-nginx/whole-cluster.ts";
import { nginxSettings } from "../support/nginx.ts";
import { Offline } from "../support/offline.ts";

const scenarios = [...RECORDED, WHOLE_CLUSTER, ...(await loadRows())];
const cases = hostileCases(scenarios, Number(process.env.BULKHEAD_VALUES ?? 8));
const ca = await createCa("test authority");
const pair = await issueCertificate(ca, { dnsNames: ["any.test"] });
const TLS = { "tls.crt": pair.certificate, "tls.key": pair.key, "ca.crt": ca.certificate };

function objectsOf({
  name: namespace,
  services,
  secrets = {},
  certificates = {},
  configMaps = {},
}: Scenario) {
  const secret = (name: string, entries: Record<string, string>) =>
    object("v1", "Secret", `${namespace}/${name}`, {
      data: Object.fromEntries(
        Object.entries(entries).map(([key, text]) => [key, Buffer.from(text).toString("base64")]),
      ),
    });
  return [
    ...Object.entries(services).map(([name, { port }]) => service(`${namespace}/${name}`, port)),
    ...Object.entries(secrets).map(([name, entries]) => secret(name, entries)),
    ...Object.keys(certificates).map((name) => secret(name, TLS)),
    ...Object.entries(configMaps).map(([name, data]) =>
      object("v1", "ConfigMap", `${namespace}/${name}`, { data }),
    ),
  ];
}

/** Whether any client at all reaches a backend. */
function isOpen(host: Host | undefined): boolean {
  const validation = host?.https?.termination?.clientValidation;
  return (host?.routes ?? []).some(
    ({ action, requirements, verdict }) =>
      verdict !== "dropped" &&
      backendsOf(action).length > 0 &&
      !validation &&
      !requirements.some(({ limitsClients }) => limitsClients),
  );
}

describe("hostile values", () => {
  test.for([...new Set(cases.map(({ name }) => name))])("%s", (name) => {
    const own = cases.filter((one) => one.name === name);
    const [{ scenario, host, ingresses }] = own;
    const offline = new Offline(objectsOf(scenario), nginxSettings({ allowSnippets: true }));
    const asObjects = (some) => some.map((ingress) => ingressObject(ingress, scenario.name));
    offline.apply(...asObjects(ingresses(false)));
    const isProtected = !isOpen(offline.host(host));
    offline.delete(...asObjects(ingresses(false)));

    offline.apply(...own.flatMap((one) => asObjects(one.ingresses(true))));
    // A snippet is made of many directives, and one that is changed may rightly let everyone in.
    if (isProtected && !name.endsWith("-snippet"))
      expect(own.filter((one) => isOpen(offline.host(one.host))).map(describeCase)).toEqual([]);
    const bytes = Object.values(offline.output().resources).join();
    expect(bytes).not.toMatch(new RegExp(`\r\n${INJECTED}: 1|\n${INJECTED}:1`));
    // In a format string, an odd number of percent signs would begin the operator.
    const formats =
      JSON.stringify([...offline.pipeline.model.hosts.entries()]).match(/"variable":"[^"]*"/g) ?? [];
    expect(
      formats.filter((variable) => variable.includes(SECRET_HEADER) || /%(?!s|3f)/.test(variable)),
    ).toEqual([]);
  });
});

describe("the manual", () => {
  const written = new Set(
    scenarios.flatMap(({ ingresses }) =>
      ingresses.flatMap(({ annotations = {} }) => Object.keys(annotations)),
    ),
  );

  test("each annotation that it calls served has a test by request", () => {
    const served = [...ROWS].filter(([, { support }]) => support === "exact" || support === "rough");
    expect(
      served
        .filter(([name, { alias }]) => ![name, alias].some((one) => written.has(NGINX_PREFIX + one)))
        .map(([name]) => name),
    ).toEqual([]);
  });

  test("names each recorded answer that we do not give", () => {
    const page = readFileSync(
      new URL("../../docs/platform-teams/from-ingress-nginx.md", import.meta.url),
      "utf8",
    );
    for (const { heading } of DIFFERENCES) expect(page).toContain(`**${heading}`);
    const recorded = RECORDED.flatMap(({ requests }) => requests);
    expect(1 - DIFFERENCES.length / recorded.length).toBeGreaterThanOrEqual(0.95);
  });
});
