import { expect } from "vitest";
import { GATEWAY, POD_NETWORK } from "../../cluster/sandbox.ts";
import { row } from "../row.ts";

const [INSIDE, OUTSIDE] = [{ localAddress: `${POD_NETWORK}.200.1` }, { localAddress: GATEWAY }];
const RANGE = `${POD_NETWORK}.200.0/24`;

export default [
  row({
    name: "ip-allow",
    recipe: "Admit only some addresses",
    replace: () => ({ "192.0.2.0/24": RANGE }),
    async check(client) {
      expect(await client.outcome("/", INSIDE)).toBe("app");
      expect(await client.outcome("/", OUTSIDE)).toBe(403);
      const claim = { ...OUTSIDE, headers: { "x-forwarded-for": INSIDE.localAddress } };
      expect(await client.outcome("/", claim)).toBe(403);
    },
    broken: {
      spec: (_, { ipAllowPolicy }) => ({
        ipAllowPolicy: [...ipAllowPolicy, { source: "Peer", cidr: "office" }],
      }),
      fails: "closed",
      says: /ipAllowPolicy\[1\]\.cidr/,
      request: () => INSIDE,
    },
  }),
  row({
    name: "ip-deny",
    spec: { ipDenyPolicy: [{ source: "Peer", cidr: RANGE }] },
    async check(client) {
      expect(await client.outcome("/", INSIDE)).toBe(403);
      expect(await client.outcome("/", OUTSIDE)).toBe("app");
    },
    broken: {
      spec: { ipDenyPolicy: [{ source: "Peer", cidr: "10.0.0.0/33" }] },
      fails: "closed",
      says: /ipDenyPolicy\[0\]\.cidr/,
    },
  }),
];
