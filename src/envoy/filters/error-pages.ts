/*
 * Envoy's own filter shows pages of text. Any other needs a script, which costs each route a Lua machine. A route carries
 * either one: Envoy would log a warning for each filter chain that named the first.
 */
import { type ErrorPage, needsScript, type TextPage } from "../../model/index.ts";
import { any, type Message } from "../../proto/index.ts";
import type { AnyMessage } from "../../proto/values.ts";
import { ORIGIN_HEADER, pageScript } from "./error-page-script.ts";
import { type EnvoyRoute, type Filter, perRoute } from "./filter.ts";
import { compositeConfig, compositeFilter, execute } from "./route-filters.ts";

export const ERROR_PAGES_FILTER = "bulkhead.error_pages";
const CUSTOM_RESPONSE = "envoy.extensions.filters.http.custom_response.v3.CustomResponse";

export const errorPages: Filter<"errorPages"> = {
  policy: "errorPages",
  httpFilters: () => [compositeFilter(ERROR_PAGES_FILTER)],
  routeFields({ errorPages: pages }) {
    if (!pages?.length) return undefined;
    if (!needsScript(pages)) return running(customResponse(pages));
    const script = any("envoy.extensions.filters.http.lua.v3.Lua", {
      default_source_code: { inline_string: pageScript(pages) },
      clear_route_cache: { value: false },
    });
    return {
      ...running(script),
      response_headers_to_add: [overwrite(ORIGIN_HEADER, "%RESPONSE_CODE_DETAILS%")],
    };
  },
  // Before 1.40 a route cannot carry Envoy's own filter.
  unsupported: (pages, { minor }) =>
    minor >= 40 || needsScript(pages)
      ? undefined
      : { instead: pages.map((page) => ({ ...page, byScript: true })) },
};

function running(filter: AnyMessage): EnvoyRoute {
  return perRoute(ERROR_PAGES_FILTER, compositeConfig({ on_no_match: execute([filter]) }));
}

function overwrite(key: string, value: string): Message<"envoy.config.core.v3.HeaderValueOption"> {
  return { header: { key, value }, append_action: "OVERWRITE_IF_EXISTS_OR_ADD" };
}

const STATUS = {
  name: "status",
  typed_config: any("envoy.type.matcher.v3.HttpResponseStatusCodeMatchInput", {}),
};

function customResponse(pages: readonly ErrorPage[]): AnyMessage {
  const matchers = pages.flatMap(({ statusCodes, source }) => {
    if (source.kind !== "text") return [];
    const tests = statusCodes.map((code) => ({
      single_predicate: { input: STATUS, value_match: { exact: String(code) } },
    }));
    const predicate = tests.length > 1 ? { or_matcher: { predicate: tests } } : tests[0];
    return { predicate, on_match: { action: { name: "page", typed_config: localResponse(source) } } };
  });
  return any(CUSTOM_RESPONSE, { custom_response_matcher: { matcher_list: { matchers } } });
}

function localResponse({ body, contentType }: TextPage): AnyMessage {
  return any("envoy.extensions.http.custom_response.local_response_policy.v3.LocalResponsePolicy", {
    body: { inline_string: body },
    response_headers_to_add: [overwrite("content-type", contentType.replaceAll("%", "%%"))],
  });
}
