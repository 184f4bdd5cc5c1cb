import { z } from "zod";

const ipFilterRule = z.object({
  source: z
    .enum(["Peer", "Remote"])
    .describe(
      "`Peer` tests the address of the connection. `Remote` tests the client's address as trusted proxies report it.",
    ),
  cidr: z.string().describe("A range such as `10.0.0.0/8`, or one address."),
});
export type IPFilterRule = z.infer<typeof ipFilterRule>;

/** A host and a route have the same two fields. A route's filter replaces the host's. */
export const ipFilterFields = {
  ipAllowPolicy: z
    .array(ipFilterRule)
    .optional()
    .describe("Admits only clients with these addresses. It cannot be used with `ipDenyPolicy`."),
  ipDenyPolicy: z
    .array(ipFilterRule)
    .optional()
    .describe("Refuses clients with these addresses. It cannot be used with `ipAllowPolicy`."),
};
