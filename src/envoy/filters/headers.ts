import type { Header, HeaderEdits, HeaderPolicy, HeaderValue } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import type { Filter } from "./filter.ts";
import { listedSpellings } from "./header-spellings.ts";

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
  // Envoy removes headers before it reads them, so one that a value comes from must stay.
  const read = new Set(request?.set.flatMap(({ value }) => headersIn(value)));
  const isRead = (name: string): boolean => read.has(name);
  return {
    request_headers_to_add: request && additions(request, isRead),
    request_headers_to_remove: request && [
      ...new Set([...removals(request, isRead), ...listedSpellings(request, isRead)]),
    ],
    response_headers_to_add: response && additions(response, () => false),
    response_headers_to_remove: response && removals(response, () => false),
  };
}

/** The request headers that a value's `%REQ(a?b)%` variables name. */
function headersIn(value: HeaderValue): string[] {
  return value.flatMap((part) =>
    "variable" in part ? (/^REQ\((.*)\)/.exec(part.variable)?.[1]?.toLowerCase().split("?") ?? []) : [],
  );
}

/** Envoy does not set a header to an empty value, so the sender's value would stay. */
function mayKeepSentValue({ name, value }: Header): boolean {
  return !value.some((part) => "text" in part && part.text) && !headersIn(value).includes(name);
}

function removals({ set, remove }: HeaderEdits, isRead: (name: string) => boolean): string[] {
  const emptied = set.filter((header) => mayKeepSentValue(header) && !isRead(header.name));
  return [...remove, ...emptied.map(({ name }) => name)];
}

type Addition = Message<"envoy.config.core.v3.HeaderValueOption">;

function additions({ set, add = [] }: HeaderEdits, isRead: (name: string) => boolean): Addition[] {
  const headerOf = ({ name, value }: Header): Addition["header"] => ({
    key: name,
    value: formatString(value),
  });
  return [
    ...set.map(
      (header): Addition => ({
        header: headerOf(header),
        append_action: "OVERWRITE_IF_EXISTS_OR_ADD",
        keep_empty_value: (mayKeepSentValue(header) && isRead(header.name)) || undefined,
      }),
    ),
    ...add.map(
      (header): Addition => ({ header: headerOf(header), append_action: "APPEND_IF_EXISTS_OR_ADD" }),
    ),
  ];
}

export function formatString(value: HeaderValue): string {
  return value
    .map((part) => ("text" in part ? part.text.replaceAll("%", "%%") : `%${part.variable}%`))
    .join("");
}
