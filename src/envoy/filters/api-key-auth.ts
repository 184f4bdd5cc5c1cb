import type { ApiKeyAuth } from "../../model/index.ts";
import { type AnyMessage, any } from "../../proto/index.ts";
import type { Filter } from "./filter.ts";
import { removingHeaders } from "./header-spellings.ts";

export const apiKeyAuth: Filter<"apiKeyAuth"> = {
  policy: "apiKeyAuth",
  routeFilters: ({ apiKeyAuth: checks }) =>
    checks && [
      ...removingHeaders(checks.flatMap(({ clientHeader }) => clientHeader ?? [])),
      ...checks.map((check, index) => filter(check, !sharesSource(check, checks.slice(index + 1)))),
    ],
  unsupported: (_checks, { minor }) => (minor < 40 ? { reason: "API keys need Envoy 1.40" } : undefined),
};

function sharesSource({ sources }: ApiKeyAuth, others: readonly ApiKeyAuth[]): boolean {
  const theirs = others.flatMap((other) => other.sources);
  return sources.some(({ kind, name }) => theirs.some((their) => their.kind === kind && their.name === name));
}

/** A key is hidden only once no later check needs it. */
function filter({ credentials, sources, clientHeader }: ApiKeyAuth, hidesKey: boolean): AnyMessage {
  return any("envoy.extensions.filters.http.api_key_auth.v3.ApiKeyAuth", {
    credentials: [...credentials],
    key_sources: sources.map(({ kind, name }) => ({ [kind]: name })),
    forwarding: { header: clientHeader, hide_credentials: hidesKey },
  });
}
