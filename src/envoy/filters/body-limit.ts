/* Envoy 1.40 counts a body as it streams. An earlier one can only test a Content-Length, or buffer a body that has none. */
import type { BodyLimit, Policy } from "../../model/index.ts";
import { any, type Message, wrap } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import { type EnvoyRoute, type Filter, perRoute } from "./filter.ts";
import { compositeConfig, compositeFilter, execute } from "./route-filters.ts";

const NAME = "bulkhead.body_limit";
const LARGEST_BUFFER = 16 * 2 ** 20;

export const bodyLimit: Filter<"bodyLimit"> = {
  policy: "bodyLimit",
  httpFilters: () => [compositeFilter(NAME)],
  routeFields({ bodyLimit: limit, websockets }, { route }) {
    if (!limit?.bytes || limit.withoutLength === "pass" || !route?.backends.length) return undefined;
    return perRoute(NAME, configFor(limit, Boolean(websockets)));
  },
  unsupported({ bytes }, { minor }) {
    if (minor >= 40 || bytes === 0) return undefined;
    const isBuffered = bytes <= LARGEST_BUFFER;
    const rest = isBuffered ? "is buffered whole, or has no limit if it is gRPC" : "has no limit";
    return {
      reason: `before Envoy 1.40 the body limit goes by Content-Length, and a body without one ${rest}`,
      instead: { bytes, withoutLength: isBuffered ? "buffer" : "pass" },
    };
  },
};

type Matchers = NonNullable<Message<"xds.type.matcher.v3.Matcher">["matcher_list"]>["matchers"];
type Predicate = NonNullable<NonNullable<Matchers>[number]["predicate"]>;

function hasHeader(
  header_name: string,
  value_match: Message<"xds.type.matcher.v3.StringMatcher">,
): Predicate {
  const typed_config = any("envoy.type.matcher.v3.HttpRequestHeaderMatchInput", { header_name });
  return { single_predicate: { input: { name: "header", typed_config }, value_match } };
}

/** Envoy removes this header from any request that is no upgrade, and sends a backend nothing more until it agrees. */
const IS_WEBSOCKET = hasHeader("upgrade", { exact: "websocket", ignore_case: true });
const IS_GRPC = hasHeader("content-type", { prefix: "application/grpc" });
const HAS_LENGTH = hasHeader("content-length", { safe_regex: { google_re2: {}, regex: ".+" } });

function configFor({ bytes, withoutLength }: BodyLimit, allowsWebsockets: boolean): AnyMessage {
  const max_request_bytes = wrap(bytes);
  if (withoutLength) {
    const buffer = any("envoy.extensions.filters.http.buffer.v3.Buffer", { max_request_bytes });
    return runUnless({ or_matcher: { predicate: [HAS_LENGTH, IS_WEBSOCKET, IS_GRPC] } }, buffer);
  }
  const count = any("envoy.extensions.filters.http.body_size_limit.v3.BodySizeLimit", { max_request_bytes });
  return allowsWebsockets
    ? runUnless(IS_WEBSOCKET, count)
    : compositeConfig({ on_no_match: execute([count]) });
}

function runUnless(not_matcher: Predicate, filter: AnyMessage): AnyMessage {
  return compositeConfig({
    matcher_list: { matchers: [{ predicate: { not_matcher }, on_match: execute([filter]) }] },
  });
}

/** For an Envoy before 1.40: the match of a route that answers 413, ahead of the route that has `match`. */
export function tooLongMatch({ bodyLimit: limit }: Policy, match: EnvoyRoute["match"]): EnvoyRoute["match"] {
  if (!limit?.withoutLength) return undefined;
  const range_match = { start: limit.bytes + 1, end: "9223372036854775807" };
  return { ...match, headers: [...(match?.headers ?? []), { name: "content-length", range_match }] };
}
