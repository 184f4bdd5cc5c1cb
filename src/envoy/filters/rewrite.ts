import { RE2JS } from "re2js";
import type { PathMatch, RegexRewrite } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import type { Filter } from "./filter.ts";
import { routerSettings } from "./filter.ts";

/** A redirect has these fields under the same names. */
type Rewrite = Pick<Message<"envoy.config.route.v3.RouteAction">, "prefix_rewrite" | "regex_rewrite">;

export const rewrite: Filter<"rewrite"> = routerSettings(
  "rewrite",
  ({ path, newPrefix, regex }, { route }) => {
    if (regex) return regexRewrite(regex);
    return path === undefined ? route && prefixRewrite(route.path, newPrefix) : replacing("^.*$", path);
  },
);

export function regexRewrite({ pattern, replacement }: RegexRewrite): Rewrite {
  return replacing(`^(?:${pattern})$`, ...replacement);
}

export function prefixRewrite({ kind, value }: PathMatch, newPrefix: string | undefined): Rewrite {
  // The rest of the path may start with its own slash.
  if (kind === "segments" && newPrefix === "/") return replacing(`^${RE2JS.quote(value)}/?`, "/");
  return newPrefix === undefined ? {} : { prefix_rewrite: newPrefix };
}

function replacing(regex: string, ...parts: RegexRewrite["replacement"]): Rewrite {
  const substitution = parts
    .map((part) => (typeof part === "number" ? `\\${part}` : part.replaceAll("\\", "\\\\")))
    .join("");
  return { regex_rewrite: { pattern: { regex }, substitution } };
}
