/* A JWT that a route verifies with filters of its own: jwt_authn for the token, then RBAC for its claims. */
import type { ClaimRule, JwtVerification } from "../../model/index.ts";
import { otherSpellingsRegex } from "../../model/index.ts";
import { any, type Message } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import type { Filter } from "./filter.ts";
import { removal } from "./header-spellings.ts";
import { provider } from "./jwt.ts";

type Provider = Message<"envoy.extensions.filters.http.jwt_authn.v3.JwtProvider">;
type ValueMatcher = Message<"envoy.type.matcher.v3.ValueMatcher">;

/** The first version that takes jwt_authn in a route. */
export const JWT_IN_ROUTES = 40;

export const jwtVerifications: Filter<"jwtVerifications"> = {
  policy: "jwtVerifications",
  unsupported: (_all, { minor }) =>
    minor < JWT_IN_ROUTES ? { reason: `a RoutePolicy's JWT needs Envoy 1.${JWT_IN_ROUTES}` } : undefined,
  routeFilters: ({ jwtVerifications: all }) =>
    all?.flatMap((one, index) =>
      // The next one needs the token too.
      verifying(one, `jwt${index}`, index < all.length - 1 ? { forward: true } : {}),
    ),
};

/** `payload` is the key of the claims in the dynamic metadata, which no other verification of the route may use. */
export function verifying(
  { providers, requiredClaims }: JwtVerification,
  payload: string,
  overrides: Provider,
): AnyMessage[] {
  const hasRules = requiredClaims.length > 0;
  const configs = providers.map(
    (one): Provider => ({
      ...provider(one),
      ...overrides,
      claim_to_headers: one.claimsToHeaders.map(({ claim, header }) => ({
        claim_name: claim,
        header_name: header,
      })),
      payload_in_metadata: hasRules ? payload : undefined,
      normalize_payload_in_metadata: { space_delimited_claims: ["scope", "scp"] },
    }),
  );
  const requirements = configs.map((_config, index) => ({ provider_name: String(index) }));
  const authentication = any("envoy.extensions.filters.http.jwt_authn.v3.JwtAuthentication", {
    providers: Object.fromEntries(configs.entries()),
    rules: [
      {
        match: { prefix: "" },
        requires: requirements.length > 1 ? { requires_any: { requirements } } : requirements[0],
      },
    ],
  });
  const headers = providers.flatMap(({ claimsToHeaders }) => claimsToHeaders.map(({ header }) => header));
  return [
    ...withoutForgeries(headers),
    authentication,
    ...(hasRules ? [requiring(requiredClaims, payload)] : []),
  ];
}

function withoutForgeries(headers: readonly string[]): AnyMessage[] {
  if (headers.length === 0) return [];
  const spellings = headers.map(otherSpellingsRegex).filter(Boolean).map(removal);
  const request_mutations = [...headers.map((remove) => ({ remove })), ...spellings];
  return [
    any("envoy.extensions.filters.http.header_mutation.v3.HeaderMutation", {
      mutations: { request_mutations },
    }),
  ];
}

function requiring(rules: readonly ClaimRule[], payload: string): AnyMessage {
  const principals = [{ and_ids: { ids: rules.map((rule) => satisfying(rule, payload)) } }];
  return any("envoy.extensions.filters.http.rbac.v3.RBAC", {
    rules: { action: "ALLOW", policies: { claims: { permissions: [{ any: true }], principals } } },
  });
}

/** A name with dots may be one claim, such as `https://example.com/roles`, or a path into an object. */
function satisfying({ name, values }: ClaimRule, payload: string): Message<"envoy.config.rbac.v3.Principal"> {
  const steps = name.split(".");
  const paths = steps.length > 1 && !steps.includes("") ? [[name], steps] : [[name]];
  const value_matchers = values.flatMap(equalTo).flatMap((one_of) => [one_of, { list_match: { one_of } }]);
  const ids = paths.map((path) => ({
    sourced_metadata: {
      metadata_matcher: {
        filter: "envoy.filters.http.jwt_authn",
        path: [payload, ...path].map((key) => ({ key })),
        value: { or_match: { value_matchers } },
      },
    },
  }));
  return { or_ids: { ids } };
}

/** A value is written as text, whatever the type of the claim. */
function equalTo(exact: string): ValueMatcher[] {
  const asText = { string_match: { exact } };
  if (exact === "true" || exact === "false") return [asText, { bool_match: exact === "true" }];
  return /^-?[1-9]\d{0,14}$|^0$/.test(exact)
    ? [asText, { double_match: { exact: Number(exact) } }]
    : [asText];
}
