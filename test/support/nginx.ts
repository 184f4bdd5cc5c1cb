/* Ingresses of the class nginx, for tests that need no cluster. */

import { settingsFromFile } from "../../src/config/index.ts";
import { configFile } from "../../src/config/schema/index.ts";
import { describeProblem } from "../../src/model/index.ts";
import type { KubeObject } from "../cluster/api.ts";
import { ingressObject, nginxIngress } from "../ingress-nginx/scenario.ts";
import type { Offline } from "./offline.ts";

export function nginxSettings(ingressNginx: object = {}, others: object = {}) {
  return settingsFromFile(
    configFile.parse({ ingressNginx: { classes: ["nginx"], ...ingressNginx }, ...others }),
  );
}

/** `key` is `namespace/name`. A greater `day` makes it younger. */
export function nginxObject(
  key: string,
  host: string | undefined,
  options: Parameters<typeof nginxIngress>[2] = {},
  day = 1,
): KubeObject {
  const [namespace, name] = key.split("/");
  const creationTimestamp = `2026-01-${String(day).padStart(2, "0")}T00:00:00Z`;
  return ingressObject(nginxIngress(name, host, options), namespace, {
    creationTimestamp,
    uid: key,
    generation: 1,
  });
}

/** Each as `severity Reason field: message`. */
export function problemsOfIngress({ pipeline }: Offline, key: string): string[] {
  return pipeline.reports.ingresses
    .get(key)
    .problems.map(
      (problem) => `${problem.severity} ${problem.code.split("/")[1]} ${describeProblem(problem)}`,
    );
}
