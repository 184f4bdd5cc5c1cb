/* What ingress-nginx does with no annotation, as header edits. */
import { parseHeaderValue } from "../../../dag/policy/header-values.ts";
import { forwardedValues } from "../../../envoy/filters/forwarded-headers.ts";
import type { HeaderEdits, Policy } from "../../../model/index.ts";
import type { WriterContext } from "./writer.ts";

/** No route of Gateway API can do these. Every Ingress has them, so they are one warning on the Gateway. */
export const DEFAULTS_NOT_CARRIED = [
  "request headers with an underscore are kept",
  "X-Original-Forwarded-For is not set",
  "a host with no tls block has no HTTPS",
].join("; ");

export function withDefaultsAsHeaders(
  { forwardedHeaders, hsts, ...policy }: Policy,
  scheme: WriterContext["scheme"],
  isForwarded: boolean,
): Policy {
  if (!forwardedHeaders && !hsts) return policy;
  const forwarded = isForwarded &&
    forwardedHeaders && {
      ...(!forwardedHeaders.trustsProxy && { "x-forwarded-port": scheme === "https" ? "443" : "80" }),
      ...forwardedValues(forwardedHeaders, scheme),
    };
  const carried = Object.entries(forwarded || {}).filter(([name]) => name !== "x-original-forwarded-for");
  const { request, response, ...headers } = policy.headers ?? {};
  return {
    ...policy,
    headers: {
      ...headers,
      request: forwarded ? under(request, carried, ["proxy", "x-original-forwarded-for"]) : request,
      response: under(
        response,
        hsts ? [["strict-transport-security", hsts.value]] : [],
        isForwarded ? ["server"] : [],
      ),
    },
  };
}

/** The route's own edits win. */
function under(
  own: HeaderEdits | undefined,
  set: readonly [string, string][],
  remove: readonly string[],
): HeaderEdits {
  const edited = new Set([...(own?.set ?? []).map(({ name }) => name), ...(own?.remove ?? [])]);
  const headers = set.map(([name, value]) => ({ name, value: parseHeaderValue(value, new Map()) }));
  return {
    ...own,
    set: [...headers.filter(({ name }) => !edited.has(name)), ...(own?.set ?? [])],
    remove: [...remove.filter((name) => !edited.has(name)), ...(own?.remove ?? [])],
  };
}
