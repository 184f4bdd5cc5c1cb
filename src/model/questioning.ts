/* An HTTPProxy and the configuration file describe an authorization server in the same words. */
import type { Authorization, HeaderNames } from "../api/index.ts";
import type { NameTest, Questioning } from "./policy.ts";

type Written = Pick<Authorization, "failOpen" | "withRequestBody" | "serviceType" | "httpSettings">;

export function questioningOf({
  failOpen = false,
  withRequestBody: body,
  serviceType,
  httpSettings = {},
}: Written): Questioning {
  const {
    pathPrefix = "",
    allowedAuthorizationHeaders: shown,
    allowedUpstreamHeaders: passed,
  } = httpSettings;
  const http =
    serviceType === "http"
      ? { pathPrefix, shownHeaders: nameTests(shown), passedHeaders: nameTests(passed) }
      : undefined;
  return { failsOpen: failOpen, body, http };
}

export function nameTests(entries: HeaderNames = []): NameTest[] {
  return entries.flatMap((entry) =>
    (["exact", "prefix", "suffix", "contains"] as const).flatMap((kind) =>
      entry[kind] ? { kind, value: entry[kind] } : [],
    ),
  );
}
