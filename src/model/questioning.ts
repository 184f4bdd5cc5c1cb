/* An HTTPProxy and the configuration file describe an authorization server in the same words. */
import type { Authorization, HeaderNames } from "../api/index.ts";
import type { ExtAuthSettings, HeaderNameMatch } from "./policy.ts";

type Written = Pick<Authorization, "failOpen" | "withRequestBody" | "serviceType" | "httpSettings">;

export function extAuthSettingsOf({
  failOpen = false,
  withRequestBody: body,
  serviceType,
  httpSettings = {},
}: Written): ExtAuthSettings {
  const {
    pathPrefix = "",
    allowedAuthorizationHeaders: shown,
    allowedUpstreamHeaders: passed,
  } = httpSettings;
  const http =
    serviceType === "http"
      ? { pathPrefix, shownHeaders: headerNameMatches(shown), passedHeaders: headerNameMatches(passed) }
      : undefined;
  return { failsOpen: failOpen, body, http };
}

export function headerNameMatches(entries: HeaderNames = []): HeaderNameMatch[] {
  return entries.flatMap((entry) =>
    (["exact", "prefix", "suffix", "contains"] as const).flatMap((kind) =>
      entry[kind] ? { kind, value: entry[kind] } : [],
    ),
  );
}
