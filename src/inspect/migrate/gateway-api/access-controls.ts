import type { Fields } from "../../../api/lenient.ts";
import type { CidrRange, IpFilter, TokenBucket } from "../../../model/index.ts";
import { unlessEmpty } from "../converted.ts";
import { writeForwardAuth } from "./forward-auth.ts";
import { type WriterContext, type Writers, writeHeaders } from "./writer.ts";

const UNITS = new Map([
  [1, "second"],
  [60, "minute"],
  [3600, "hour"],
]);

export const accessControlWriters: Writers = {
  ipFilter: ({ and = [], ...first }, context) =>
    [first, ...and].flatMap((list) => writeIpList(list, context)),

  // The checks of a path's spellings are worked out again for the new routes.
  refusedPaths(refusals, { lose }) {
    if (refusals.some(({ reason }) => reason !== "dot-segment" && reason !== "protected-path"))
      lose("the blocked requests", true);
    return {};
  },

  basicAuth: (checks) =>
    checks.map(({ secret, layout, realm, userHeader }) => ({
      basicAuth: {
        secretName: secret.split("/")[1],
        layout: layout === "Map" ? layout : undefined,
        realm,
        userHeader,
      },
    })),

  forwardAuth: (servers, context) => servers.map((server) => writeForwardAuth(server, context)),

  localRateLimit({ requests, periodSeconds, capacity, status, headers, perClient, ...unread }, context) {
    const { header: headerName, exempt = [], also, ...unreadOfClient } = perClient ?? {};
    context.loseUnread({ ...unread, ...unreadOfClient });
    const exemptCIDRs = unlessEmpty(exempt.map(writeCidr));
    const local = {
      ...writeBucket({ requests, periodSeconds, capacity }, context),
      responseStatusCode: status,
      responseHeadersToAdd: unlessEmpty(writeHeaders(headers, context)),
      perClient: perClient && { headerName, exemptCIDRs, also: also && writeBucket(also, context) },
    };
    return { rateLimitPolicy: { local } };
  },
};

function writeBucket({ requests, periodSeconds, capacity }: TokenBucket, { lose }: WriterContext): Fields {
  const unit = UNITS.get(periodSeconds) ?? lose(`a period of ${periodSeconds}s`);
  return { requests, unit, burst: Math.max(capacity - requests, 0) };
}

function writeIpList({ action, ranges, ...unread }: IpFilter, context: WriterContext): Fields[] {
  context.loseUnread(unread);
  for (const { address: _address, length: _length, isRemote: _isRemote, ...rest } of ranges)
    context.loseUnread(rest);
  const rules = ranges.map((range) => ({
    source: range.isRemote ? "Remote" : "Peer",
    cidr: writeCidr(range),
  }));
  return rules.length > 0 ? [{ [action === "ALLOW" ? "ipAllowPolicy" : "ipDenyPolicy"]: rules }] : [];
}

function writeCidr({ address, length }: CidrRange): string {
  return `${address}/${length}`;
}
