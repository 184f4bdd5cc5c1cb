import { z } from "zod";

const ipFilterRule = z.object({
  source: z
    .enum(["Peer", "Remote"])
    .describe("Peer tests the connection's address; Remote, the client's as trusted proxies report it."),
  cidr: z.string().describe("A range such as `10.0.0.0/8`, or one address."),
});
export type IPFilterRule = z.infer<typeof ipFilterRule>;

/** A host and a route have the same two fields. A route's filter replaces the host's. */
export const ipFilterFields = {
  ipAllowPolicy: z
    .array(ipFilterRule)
    .optional()
    .describe("Admits only these clients. Not together with `ipDenyPolicy`."),
  ipDenyPolicy: z
    .array(ipFilterRule)
    .optional()
    .describe("Turns these clients away. Not together with `ipAllowPolicy`."),
};
