import { type Annotations, RETRY_CONDITIONS } from "../../api/index.ts";
import { splitList } from "../../config/index.ts";
import type { Policy, Timeout } from "../../model/index.ts";
import { quote, type Retry } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { boundRetries, boundTimeout } from "../limits.ts";
import { readPerTryTimeout } from "../policy/retry.ts";
import { isInfinity, parseMilliseconds, timeoutsOf } from "../policy/timeouts.ts";
import { LARGEST_UINT32 } from "../text.ts";

export const CONTOUR = "projectcontour.io/";
const IGNORED = "IngressError/IgnoredAnnotation";

type Rules = Pick<Context, "limits" | "settings">;

/** What an Ingress's annotations say for all of its paths. */
export interface Manner extends Pick<Policy, "timeouts" | "retry"> {
  readonly websocketPaths: readonly string[];
  readonly plain: "serve" | "redirect" | "refuse";
}

/** One that cannot be read leaves the default, with a warning: Ingresses that serve today have such values. */
export function readManner(annotations: Annotations, context: Rules, findings: Findings): Manner {
  warnOfUnknown(annotations, findings);
  const redirects = annotations["ingress.kubernetes.io/force-ssl-redirect"] === "true";
  const refuses = annotations["kubernetes.io/ingress.allow-http"] === "false";
  return {
    timeouts: timeoutsOf(
      readResponseTimeout(annotations, context, findings),
      boundTimeout(undefined, "idle", context.limits, findings, context.settings.envoy.timeouts.streamIdle),
    ),
    retry: readRetry(annotations, context, findings),
    websocketPaths: splitList(annotations[`${CONTOUR}websocket-routes`] ?? ""),
    plain: redirects ? "redirect" : refuses ? "refuse" : "serve",
  };
}

function readResponseTimeout(annotations: Annotations, { limits }: Rules, findings: Findings): Timeout {
  const name = `${CONTOUR}${annotations[`${CONTOUR}response-timeout`] ? "response" : "request"}-timeout`;
  const text = annotations[name] || "0";
  const milliseconds = isInfinity(text) ? Infinity : parseMilliseconds(text);
  if (milliseconds === undefined)
    findings.at(name).warn(IGNORED, `${quote(text)} is not a duration; write it like 30s or infinity`);
  return boundTimeout(milliseconds || undefined, "response", limits, findings.at(name));
}

function readRetry(annotations: Annotations, { limits }: Rules, findings: Findings): Retry | undefined {
  const [onName, countName, eachName] = [
    `${CONTOUR}retry-on`,
    `${CONTOUR}num-retries`,
    `${CONTOUR}per-try-timeout`,
  ];
  const asked = splitList(annotations[onName] ?? "");
  const on = asked.filter((failure) => RETRY_CONDITIONS.some((known) => known === failure));
  for (const failure of asked.filter((one) => !on.includes(one)))
    findings.at(onName).warn(IGNORED, `Envoy knows no failure ${quote(failure)}`);
  if (on.length === 0) {
    for (const name of [countName, eachName].filter((one) => annotations[one]))
      findings.at(name).warn(IGNORED, `has no effect without ${onName}`);
    return undefined;
  }
  const text = annotations[countName] || "1";
  const isCount = /^(-1|\d+)$/.test(text);
  if (!isCount) findings.at(countName).warn(IGNORED, `${quote(text)} is no count, so 1 holds`);
  const count = text === "-1" ? 0 : Math.min((isCount && Number(text)) || 1, LARGEST_UINT32);
  return {
    count: boundRetries(count, limits, findings.at(countName)),
    on,
    statusCodes: [],
    perTryTimeout: readPerTryTimeout(annotations[eachName], limits, findings.at(eachName)),
  };
}

const KNOWN = new Set([
  ...[
    "ingress.class",
    "response-timeout",
    "request-timeout",
    "retry-on",
    "num-retries",
    "per-try-timeout",
    "websocket-routes",
  ].map((name) => CONTOUR + name),
  ...["tls-minimum-protocol-version", "tls-maximum-protocol-version", "tls-cert-namespace"].map(
    (name) => CONTOUR + name,
  ),
  "ingress.kubernetes.io/force-ssl-redirect",
]);

/** cert-manager writes this on every solver, and it asks for what holds anyway. */
const OPEN_TO_ALL = /^nginx\.ingress\.kubernetes\.io\/whitelist-source-range=0\.0\.0\.0\/0,::\/0$/;

/** The value is never quoted: a snippet may hold a credential. */
function warnOfUnknown(annotations: Annotations, findings: Findings): void {
  for (const [name, value] of Object.entries(annotations)) {
    if (KNOWN.has(name) || OPEN_TO_ALL.test(`${name}=${value}`)) continue;
    if (/^(nginx\.)?ingress\.kubernetes\.io\//.test(name))
      findings
        .at(name)
        .warn(
          IGNORED,
          "is for ingress-nginx, and does nothing here: if it guards this Ingress, that guard is off",
        );
    else if (name.startsWith(CONTOUR)) findings.at(name).warn(IGNORED, "does nothing on an Ingress");
  }
}
