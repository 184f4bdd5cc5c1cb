import type { CORSPolicy } from "../../api/httpproxy/cors.ts";
import { type Cors, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { regexFault } from "../text.ts";
import { parseMilliseconds } from "./timeouts.ts";

const FAULT = "CORSError/PolicyDidNotParse";

/** A scheme and a host, perhaps with a port. Anything else is taken as a regex. */
const ORIGIN = /^[a-z][-+.a-z0-9]*:\/\/(\[[\da-f:.]+\]|[-\w.~]+)(:\d*)?$/i;

/** Gives nothing when anything is wrong. */
export function readCors(policy: CORSPolicy, findings: Findings): Cors | undefined {
  const origins = policy.allowOrigin.map((origin, index) => {
    if (origin === "*" || ORIGIN.test(origin)) return { exact: origin };
    const fault = origin === "" ? "it is empty" : regexFault(origin);
    if (fault) findings.at("allowOrigin", index).error(FAULT, `${quote(origin)} is no origin, and ${fault}`);
    return { regex: origin };
  });
  const maxAge = policy.maxAge ? parseMilliseconds(policy.maxAge) : undefined;
  if (policy.maxAge && maxAge === undefined)
    findings.at("maxAge").error(FAULT, `${quote(policy.maxAge)} is not a duration`);
  if (findings.hasError) return undefined;
  return {
    origins,
    methods: policy.allowMethods,
    headers: policy.allowHeaders ?? [],
    exposedHeaders: policy.exposeHeaders ?? [],
    allowsCredentials: policy.allowCredentials ?? false,
    maxAgeSeconds: maxAge && Math.round(maxAge / 1000),
    allowsPrivateNetwork: policy.allowPrivateNetwork,
    forwardsStrangers: true,
  };
}
