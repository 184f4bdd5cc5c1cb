import { BEFORE_REQUEST, type Retry, type Timeouts } from "../../../../model/index.ts";
import { Findings } from "../../../findings.ts";
import { boundCount, boundTimeout } from "../../../limits.ts";
import { withUpstreams } from "../../../policy/forwarding.ts";
import { NO_RETRIES } from "../../../policy/retry.ts";
import { CONNECT_TIMEOUTS, LONGEST_IDLE, responseTimeout } from "../../../policy/timeouts.ts";
import { exact, type Family, type NginxContext, notServed, rough } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";

const [READ, SEND, CONNECT] = ["proxy-read-timeout", "proxy-send-timeout", "proxy-connect-timeout"];
const [CASES, TRIES] = ["proxy-next-upstream", "proxy-next-upstream-tries"];

export const timeouts: Family = {
  rows: {
    [READ]: exact(
      "Seconds with no data either way, and then 504. 60 by default. A response has no other limit.",
    ),
    [SEND]: rough(
      "Lengthens that time, if `proxy-read-timeout` is absent.",
      "Envoy has one timer for both directions.",
      {
        isOn: (value, annotations) => value !== annotations.written(READ),
      },
    ),
    [CONNECT]: exact("Seconds for a connection to a Pod. 5 by default."),
    [CASES]: rough(
      "When another Pod is tried: `error`, `timeout`, `http_502` and the like, `non_idempotent`, or `off`.",
      "A request is not repeated after a read timeout, nor with a body over Envoy's buffer.",
      { isOn: (value) => value !== "off" },
    ),
    [TRIES]: exact("The most tries, with the first. 3 by default, and 0 means 16."),
    "proxy-next-upstream-timeout": notServed("Limit the number of tries", { isOn: (value) => value !== "0" }),
  },
  parse(annotations, context) {
    const connect = Math.min((annotations.integer(CONNECT, 1) ?? 5) * 1000, CONNECT_TIMEOUTS.max);
    return {
      policy: {
        timeouts: {
          connect: annotations.written(CONNECT) ? connect : undefined,
          ...readTimeouts(annotations, context),
        },
        retry: readRetry(annotations, context),
      },
      // On the cluster and not in the policy, the default gives way to a RoutePolicy.
      editRoute: (route) => withUpstreams(route, (upstream) => ({ connectTimeout: connect, ...upstream })),
    };
  },
};

function readTimeouts(annotations: AnnotationReader, context: NginxContext): Timeouts {
  const [read = 60, send = 60] = [annotations.integer(READ, 1), annotations.integer(SEND, 1)];
  const name = [READ, SEND].find((one) => annotations.written(one));
  const idle = Math.min((name === SEND ? Math.max(read, send) : read) * 1000, LONGEST_IDLE);
  const findings = annotations.at(name ?? READ);
  return {
    response: responseTimeout(undefined, context, findings, Infinity),
    idle: boundTimeout(name ? idle : undefined, "idle", context.limits, findings, idle) ?? idle,
    defaults: name ? ["response"] : ["response", "idle"],
  };
}

const CASE = /^(?:error|timeout|invalid_header|non_idempotent|off|http_(?:403|404|429|50[0234]))$/;
const UNLIMITED_TRIES = 16;

function readRetry(annotations: AnnotationReader, { limits }: NginxContext): Retry {
  const parseCases = (text: string): string[] | undefined =>
    text.split(/\s+/).every((one) => CASE.test(one)) ? text.split(/\s+/) : undefined;
  const cases = annotations.value(CASES, parseCases, "a list of nginx's cases") ?? ["error", "timeout"];
  const tries = (annotations.integer(TRIES) ?? 3) || UNLIMITED_TRIES;
  const isDefault = !annotations.written(CASES) && !annotations.written(TRIES);
  const asked = cases.includes("off") ? 0 : tries - 1;
  const count = boundCount(asked, "retries", limits, isDefault ? new Findings([]) : annotations.at(TRIES));
  if (count === 0) return { ...NO_RETRIES, isDefault };

  const statusCodes = cases.flatMap((one) =>
    one.startsWith("http_") ? Number(one.slice("http_".length)) : [],
  );
  const isOnError = cases.includes("error");
  const beforeSending = isOnError ? BEFORE_REQUEST : cases.includes("timeout") ? ["connect-failure"] : [];
  const afterSending = [
    ...(isOnError ? ["reset"] : []),
    ...(statusCodes.length > 0 ? ["retriable-status-codes"] : []),
  ];
  const common = { count, statusCodes, perTryTimeout: undefined, backoff: 1, isDefault };
  if (cases.includes("non_idempotent")) return { ...common, on: [...beforeSending, ...afterSending] };
  // The route table's own rule for GET, HEAD and OPTIONS costs a route nothing.
  return statusCodes.length > 0
    ? { ...common, on: beforeSending, onIfIdempotent: afterSending }
    : { ...common, on: beforeSending, repeatsSafeMethods: isOnError };
}
