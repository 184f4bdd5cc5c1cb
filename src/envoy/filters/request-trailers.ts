/* Some backends read a request's trailers as headers, and neither Envoy nor a policy sanitises trailers as it does headers. */
import { type HeaderPolicy, UNSETTABLE_REQUEST_HEADERS } from "../../model/index.ts";
import { any, type Message } from "../../proto/index.ts";
import { type EnvoyRoute, type Filter, perRoute, type RouteContext } from "./filter.ts";

const NAME = "bulkhead.request_trailers";

/** These frame or route a request, or say who sent it. */
const NEVER_TRAILERS = [...UNSETTABLE_REQUEST_HEADERS, "host", "authorization", "x-request-id"];

function removing(
  key_matcher: Message<"envoy.type.matcher.v3.StringMatcher">,
): Message<"envoy.config.common.mutation_rules.v3.HeaderMutation"> {
  return { remove_on_match: { key_matcher } };
}

const REMOVE_RESERVED = any("envoy.extensions.filters.http.header_mutation.v3.HeaderMutation", {
  mutations: {
    request_trailers_mutations: [
      ...NEVER_TRAILERS.map((exact) => removing({ exact })),
      removing({ prefix: "x-forwarded-" }),
      removing({ prefix: "x-envoy-" }),
      removing({ contains: "_" }),
    ],
  },
});

/** For a route where we cannot know which headers are set, as by an authorization server. */
const REMOVE_ALL = any("envoy.extensions.filters.http.header_mutation.v3.HeaderMutationPerRoute", {
  mutations: { request_trailers_mutations: [removing({ safe_regex: { regex: ".*" } })] },
});

export function removeAllTrailers({ route }: RouteContext): EnvoyRoute {
  return route?.backends.length ? perRoute(NAME, REMOVE_ALL) : {};
}

export const requestTrailers: Filter = {
  httpFilters: () => [{ name: NAME, typed_config: REMOVE_RESERVED }],
  routeFields({ headers, extAuth, globalExtAuth, lua }, { route }) {
    if (!route?.backends.length) return undefined;
    if (extAuth ?? globalExtAuth ?? lua) return perRoute(NAME, REMOVE_ALL);
    const names = new Set(
      [headers, ...route.backends.map((backend) => backend.headers)].flatMap(editedNames),
    );
    if (names.size === 0) return undefined;
    const request_trailers_mutations = [...names].map((exact) => removing({ exact }));
    return perRoute(
      NAME,
      any("envoy.extensions.filters.http.header_mutation.v3.HeaderMutationPerRoute", {
        mutations: { request_trailers_mutations },
      }),
    );
  },
};

function editedNames(policy: HeaderPolicy | undefined): string[] {
  const { set = [], remove = [] } = policy?.request ?? {};
  return [...set.map(({ name }) => name), ...remove].map((name) => name.toLowerCase());
}
