/* An HTTPProxy and the configuration file describe an authorization server with the same fields. */
import type { Authorization, HeaderNames } from "../api/index.ts";
import type { ExtAuthSettings, HeaderNameMatch } from "./access-control.ts";

type Written = Pick<Authorization, "failOpen" | "withRequestBody" | "serviceType" | "httpSettings">;

export function extAuthSettingsOf({
  failOpen = false,
  withRequestBody: body,
  serviceType,
  httpSettings = {},
}: Written): ExtAuthSettings {
  const http = {
    pathPrefix: httpSettings.pathPrefix ?? "",
    allowedHeaders: headerNameMatches(httpSettings.allowedAuthorizationHeaders),
    allowedUpstreamHeaders: headerNameMatches(httpSettings.allowedUpstreamHeaders),
  };
  return { failOpen, body, http: serviceType === "http" ? http : undefined };
}

export function headerNameMatches(entries: HeaderNames = []): HeaderNameMatch[] {
  return entries.flatMap((entry) =>
    (["exact", "prefix", "suffix", "contains"] as const).flatMap((kind) =>
      entry[kind] ? { kind, value: entry[kind] } : [],
    ),
  );
}
