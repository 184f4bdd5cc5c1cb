import type { LocalRateLimit, TokenBucket } from "../../../../model/index.ts";
import { readCidr } from "../../../policy/ip-filter.ts";
import { KNOWN_STATUS } from "../../../policy/local-rate-limit.ts";
import { LARGEST_UINT32 } from "../../../text.ts";
import { ACCESS_CONTROL, exact, type Family, notServed, rough, unlessOff } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";

const LIMIT = { ...ACCESS_CONTROL, isOn: unlessOff };
const BY_PATH = "Each path and scheme counts by itself, and starts again when Envoy reloads its routes.";
const ALLOWLIST = "limit-allowlist";

export const rateLimits: Family = {
  rows: {
    "limit-rps": rough(
      "Requests a second from one address, in each Envoy. Further ones get 503.",
      BY_PATH,
      LIMIT,
    ),
    "limit-rpm": rough("The same for a minute. Both may apply.", BY_PATH, LIMIT),
    "limit-burst-multiplier": exact("The burst, as a multiple of the rate. 5 by default."),
    [ALLOWLIST]: exact("Addresses and ranges that are not limited.", { alias: "limit-whitelist" }),
    "limit-connections": notServed("Use limit-rps", LIMIT),
    "limit-rate": notServed("", { isOn: unlessOff }),
    "limit-rate-after": notServed("", { isOn: unlessOff }),
  },
  parse(annotations, { config }) {
    const localRateLimit = readLimit(annotations, config.entries["limit-req-status-code"]?.trim() ?? "");
    return localRateLimit && { policy: { localRateLimit } };
  },
};

function readLimit(annotations: AnnotationReader, status: string): LocalRateLimit | undefined {
  const multiplier = annotations.integer("limit-burst-multiplier", 1) ?? 5;
  const [first, also] = Object.entries({ "limit-rps": 1, "limit-rpm": 60 }).flatMap(
    ([name, periodSeconds]): TokenBucket[] => {
      const requests = annotations.integer(name);
      // nginx's burst comes on top of the request that the rate allows.
      return requests
        ? [{ requests, periodSeconds, capacity: Math.min(requests * multiplier + 1, LARGEST_UINT32) }]
        : [];
    },
  );
  if (!first) return undefined;
  const exempt = annotations
    .list(ALLOWLIST)
    .flatMap((cidr) => readCidr(cidr, true, annotations.at(ALLOWLIST)) ?? []);
  return {
    status: KNOWN_STATUS.test(status) ? Number(status) : 503,
    headers: [],
    perClient: { exempt, also },
    ...first,
  };
}
