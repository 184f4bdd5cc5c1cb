import type { CORSPolicy } from "../../api/httpproxy/cors.ts";
import { type Cors, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { regexFault } from "../text.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { parseMilliseconds } from "./timeouts.ts";

const FAULT = "CORSError/PolicyDidNotParse";

/** A scheme and a host, perhaps with a port. Anything else is read as a regex. */
const ORIGIN = /^[a-z][-+.a-z0-9]*:\/\/(\[[\da-f:.]+\]|[-\w.~]+)(:\d*)?$/i;

/** As a regex, `https://*.example.com` would match no subdomain, but would match `https://xexample.com`. */
const GLOB = /^[a-z][-+.a-z0-9]*:\/\/\*[-\w.]*(:\d*)?$/i;

export const cors: PolicyDescriptor<Cors> = {
  name: "CORS",
  fields: ["corsPolicy"],
  controlsAccess: false,
  isSharedByRoutes: true,
  read: ({ corsPolicy }, _context, findings) => corsPolicy && readCors(corsPolicy, findings.at("corsPolicy")),
  regexes: ({ corsPolicy }) => corsPolicy?.allowOrigin ?? [],
  describe: ({ allowOrigins }) => `CORS for ${allowOrigins.flatMap(Object.values).join(", ")}`,
};

function readCors(policy: CORSPolicy, findings: Findings): Cors {
  const allowOrigins = policy.allowOrigin.map((origin, index) => {
    if (origin === "*" || ORIGIN.test(origin)) return { exact: origin };
    if (GLOB.test(origin)) {
      findings
        .at("allowOrigin", index)
        .warn(
          "SpecError/IgnoredField",
          String.raw`matches nothing; write a regex, like https://.*\.example\.com`,
        );
      return { exact: origin };
    }
    const fault = origin === "" ? "it is empty" : regexFault(origin);
    if (fault) findings.at("allowOrigin", index).error(FAULT, `${quote(origin)} is no origin, and ${fault}`);
    return { regex: origin };
  });
  const maxAge = policy.maxAge ? parseMilliseconds(policy.maxAge) : undefined;
  if (policy.maxAge && maxAge === undefined)
    findings.at("maxAge").error(FAULT, `${quote(policy.maxAge)} is not a duration`);

  return {
    allowOrigins,
    allowMethods: policy.allowMethods,
    allowHeaders: policy.allowHeaders ?? [],
    exposeHeaders: policy.exposeHeaders ?? [],
    allowCredentials: policy.allowCredentials ?? false,
    maxAgeSeconds: maxAge && Math.round(maxAge / 1000),
    allowPrivateNetwork: policy.allowPrivateNetwork,
    forwardNotMatchingPreflights: true,
  };
}
