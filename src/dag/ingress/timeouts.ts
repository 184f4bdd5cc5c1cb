/* The parsers of the annotations for timeouts and retries. */

import { RETRY_CONDITIONS } from "../../api/index.ts";
import { splitList } from "../../config/index.ts";
import { quote } from "../../model/index.ts";
import { boundCount } from "../limits.ts";
import { NO_RETRIES, readPerTryTimeout } from "../policy/retry.ts";
import {
  idleTimeoutFor,
  isInfinity,
  parseMilliseconds,
  responseTimeout,
  timeoutsOf,
} from "../policy/timeouts.ts";
import { LARGEST_UINT32 } from "../text.ts";
import { CONTOUR, IGNORED, type Parser } from "./parser.ts";

export const parseTimeouts: Parser = (annotations, context, findings) => {
  const name = `${CONTOUR}${annotations[`${CONTOUR}response-timeout`] ? "response" : "request"}-timeout`;
  const text = annotations[name] || "0";
  const milliseconds = isInfinity(text) ? Infinity : parseMilliseconds(text);
  if (milliseconds === undefined)
    findings.at(name).warn(IGNORED, `${quote(text)} is not a duration; write it like 30s or infinity`);
  const response = responseTimeout(milliseconds || undefined, context, findings.at(name));
  const idle = idleTimeoutFor(milliseconds ? response : undefined, context, findings);
  return { policy: { timeouts: timeoutsOf(response, idle, { response: milliseconds || undefined }) } };
};

export const parseRetry: Parser = (annotations, { limits }, findings) => {
  const [onName, countName, eachName] = [
    `${CONTOUR}retry-on`,
    `${CONTOUR}num-retries`,
    `${CONTOUR}per-try-timeout`,
  ];
  const asked = splitList(annotations[onName] ?? "");
  const on = asked.filter((failure) => RETRY_CONDITIONS.some((known) => known === failure));
  for (const failure of asked.filter((one) => !on.includes(one)))
    findings.at(onName).warn(IGNORED, `${quote(failure)} is not one of Envoy's retry conditions`);
  if (on.length === 0) {
    const isOff = annotations[countName] === "-1";
    for (const name of (isOff ? [eachName] : [countName, eachName]).filter((one) => annotations[one]))
      findings.at(name).warn(IGNORED, `has no effect without ${onName}`);
    return isOff ? { policy: { retry: NO_RETRIES } } : {};
  }
  const text = annotations[countName] || "1";
  const isCount = /^(-1|\d+)$/.test(text);
  if (!isCount) findings.at(countName).warn(IGNORED, `${quote(text)} is not a count, so 1 is used`);
  const count = text === "-1" ? 0 : Math.min((isCount && Number(text)) || 1, LARGEST_UINT32);
  const retry = {
    count: boundCount(count, "retries", limits, findings.at(countName)),
    on,
    statusCodes: [],
    perTryTimeout: readPerTryTimeout(annotations[eachName], limits, findings.at(eachName)),
  };
  return { policy: { retry } };
};
