/* Removes the other spellings of the request headers that Envoy sets or removes. model/header-spellings.ts says why. */
import {
  type HeaderEdits,
  hasManySpellings,
  otherSpellings,
  otherSpellingsRegex,
  withDashes,
} from "../../model/index.ts";
import { type AnyMessage, any, type Message } from "../../proto/index.ts";
import { type EnvoyRoute, type Filter, perRoute } from "./filter.ts";

type Mutation = Message<"envoy.config.common.mutation_rules.v3.HeaderMutation">;

const NAME = "bulkhead.header_spellings";

/** What Envoy and our route tables set or sanitise on every request, besides `x-envoy-*`. */
const ENVOY_HEADERS = [
  ...["content-length", "transfer-encoding", "x-request-id", "x-request-start"],
  ...["x-forwarded-for", "x-forwarded-proto", "x-forwarded-client-cert"],
];
/** It must stay under Envoy's default program size of 100: with a bootstrap that keeps that, no listener would load. */
const X_ENVOY_SPELLINGS = "x_envoy[-_].*|x-envoy(?:-.*)?_.*";

/**
 * For the connection manager, so that no filter and no authorization server sees them either. They are listed, since
 * a regex runs for every header of every request.
 */
export const removeSpellingsOfEnvoyHeaders: readonly Mutation[] = [
  ...ENVOY_HEADERS.flatMap(otherSpellings).map((remove) => ({ remove })),
  removal(X_ENVOY_SPELLINGS),
];

export function removal(regex: string): Mutation {
  return { remove_on_match: { key_matcher: { safe_regex: { regex } } } };
}

/**
 * The spellings that a route or a backend lists in `request_headers_to_remove`. `isRead` says whether one of its own
 * values comes from a header, which must then stay.
 */
export function listedSpellings({ set, remove }: HeaderEdits, isRead: (name: string) => boolean): string[] {
  const spellingsOf = (name: string): string[] => (hasManySpellings(name) ? [] : otherSpellings(name));
  return [
    // Whoever removes `X_Forwarded_For` wants to keep the real header.
    ...remove.flatMap(spellingsOf).filter((name) => name !== withDashes(name)),
    ...set
      .flatMap(({ name }) => spellingsOf(name))
      .filter((name) => !isRead(name) && !ENVOY_HEADERS.includes(name)),
  ];
}

/** For the names that have too many spellings to list. */
export const headerSpellings: Filter = {
  httpFilters: () => [
    {
      name: NAME,
      disabled: true,
      typed_config: any("envoy.extensions.filters.http.header_mutation.v3.HeaderMutation", {}),
    },
  ],
  routeFields({ headers, extAuth, globalExtAuth }, { route }) {
    // Only the first route that matches can enable a filter, for its backends and for a route that a server selects.
    const mustEnable =
      (extAuth ?? globalExtAuth) ||
      route?.backends.some((backend) => spellingFields(backend.headers?.request));
    return spellingFields(headers?.request) ?? (mustEnable ? mutating([]) : undefined);
  },
};

/** Undefined if all the spellings of these edits can be listed. */
export function spellingFields(edits: HeaderEdits | undefined): EnvoyRoute | undefined {
  const names = edits && [...edits.set.map(({ name }) => name), ...edits.remove].filter(hasManySpellings);
  return names?.length ? mutating([removal(names.map(otherSpellingsRegex).join("|"))]) : undefined;
}

function mutating(request_mutations: Mutation[]): EnvoyRoute {
  return perRoute(
    NAME,
    any("envoy.extensions.filters.http.header_mutation.v3.HeaderMutationPerRoute", {
      mutations: { request_mutations },
    }),
  );
}

/** A filter for a route to carry, which removes these request headers in every spelling. None if there are no names. */
export function removingHeaders(names: readonly string[]): AnyMessage[] {
  const request_mutations = names.flatMap((name): Mutation[] =>
    hasManySpellings(name)
      ? [{ remove: name }, removal(otherSpellingsRegex(name))]
      : [name, ...otherSpellings(name)].map((remove) => ({ remove })),
  );
  const mutations = { request_mutations };
  return names.length > 0
    ? [any("envoy.extensions.filters.http.header_mutation.v3.HeaderMutation", { mutations })]
    : [];
}
