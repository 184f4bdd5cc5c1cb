import type { Header, HeaderEdits, HeaderPolicy, HeaderValue } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import type { Filter } from "./filter.ts";

type HeaderFields = Pick<
  Message<"envoy.config.route.v3.Route">,
  | "request_headers_to_add"
  | "request_headers_to_remove"
  | "response_headers_to_add"
  | "response_headers_to_remove"
>;

export const headers: Filter<"headers"> = {
  policy: "headers",
  routeFields: ({ headers: edits }) =>
    edits && {
      route: { host_rewrite_literal: edits.host, host_rewrite_header: edits.hostFromHeader },
      ...headerFields(edits),
    },
};

/** A route and a weighted cluster have these fields under the same names. */
export function headerFields({ request, response }: HeaderPolicy): HeaderFields {
  return {
    request_headers_to_add: request && additions(request),
    request_headers_to_remove: request && [...request.remove],
    response_headers_to_add: response && additions(response),
    response_headers_to_remove: response && [...response.remove],
  };
}

type Addition = Message<"envoy.config.core.v3.HeaderValueOption">;

function additions({ set, add = [] }: HeaderEdits): Addition[] {
  const as =
    (append_action: Addition["append_action"]) =>
    ({ name, value }: Header): Addition => ({
      header: { key: name, value: formatString(value) },
      append_action,
    });
  return [...set.map(as("OVERWRITE_IF_EXISTS_OR_ADD")), ...add.map(as("APPEND_IF_EXISTS_OR_ADD"))];
}

function formatString(value: HeaderValue): string {
  return value
    .map((part) => ("text" in part ? part.text.replaceAll("%", "%%") : `%${part.variable}%`))
    .join("");
}
