import type { EnvoyRoute } from "./filter.ts";

/** Lists of headers are joined. Of any other field, `b`'s wins. */
export function mergeFields(a: EnvoyRoute, b: EnvoyRoute): EnvoyRoute {
  return {
    ...a,
    ...b,
    route: { ...a.route, ...b.route },
    typed_per_filter_config: { ...a.typed_per_filter_config, ...b.typed_per_filter_config },
    ...((a.metadata ?? b.metadata) && { metadata: mergeMetadata(a, b) }),
    request_headers_to_add: joined(a.request_headers_to_add, b.request_headers_to_add),
    request_headers_to_remove: joined(a.request_headers_to_remove, b.request_headers_to_remove),
    response_headers_to_add: joined(a.response_headers_to_add, b.response_headers_to_add),
    response_headers_to_remove: joined(a.response_headers_to_remove, b.response_headers_to_remove),
  };
}

export function mergeMetadata(
  { metadata: a }: EnvoyRoute,
  { metadata: b }: EnvoyRoute,
): EnvoyRoute["metadata"] {
  if (!a || !b) return a ?? b;
  return {
    filter_metadata: { ...a.filter_metadata, ...b.filter_metadata },
    typed_filter_metadata: { ...a.typed_filter_metadata, ...b.typed_filter_metadata },
  };
}

function joined<Item>(a: readonly Item[] = [], b: readonly Item[] = []): Item[] {
  return [...a, ...b];
}
