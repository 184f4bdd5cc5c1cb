/*
 * A tenant's DNS name may resolve to Envoy's loopback address, which no check of the name can detect. So
 * connections to such names leave with a low TTL, and the admin listener accepts only a higher one (RFC 5082).
 */
import type { Message } from "../../proto/index.ts";

type SocketOption = Message<"envoy.config.core.v3.SocketOption">;

/** More than any path on the internet has, and less than the 64 that Linux gives others. */
const HOPS = 48;

export const FEW_HOPS: SocketOption = {
  description: "IP_TTL",
  level: 0,
  name: 2,
  int_value: HOPS,
  state: "STATE_PREBIND",
};

export const REFUSE_FEW_HOPS: SocketOption = {
  description: "IP_MINTTL",
  level: 0,
  name: 21,
  int_value: HOPS + 1,
  state: "STATE_PREBIND",
};
