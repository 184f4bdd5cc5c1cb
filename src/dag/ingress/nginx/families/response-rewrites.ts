import type { Replacement } from "../../../../model/index.ts";
import { fitsIn } from "../../../policy/response-rewrites.ts";
import { exact, type Family } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";

export const responseRewrites: Family = {
  rows: {
    "proxy-redirect-from": exact(
      "The beginning of a backend's `Location` or `Refresh` to replace. Not a regex.",
    ),
    "proxy-redirect-to": exact("What replaces it."),
    "proxy-cookie-domain": exact("`FROM TO` replaces that `Domain` in the backend's cookies."),
    "proxy-cookie-path": exact("`FROM TO` replaces the beginning of their `Path`."),
  },
  parse(annotations) {
    const rewrites = {
      location: readLocation(annotations),
      cookieDomain: annotations.value("proxy-cookie-domain", parsePair, TWO_WORDS) || undefined,
      cookiePath: annotations.value("proxy-cookie-path", parsePair, TWO_WORDS) || undefined,
    };
    return Object.values(rewrites).some(Boolean) ? { policy: { responseRewrites: rewrites } } : undefined;
  },
};

const TWO_WORDS = "two words with no regex or variable";

/** nginx would read these as a regex, a variable or a quotation. */
function isLiteral(text: string): boolean {
  return !/^~|[$"']/.test(text);
}

/** `false` for `off`. */
function parsePair(text: string): Replacement | false | undefined {
  const [from = "", to = "", ...more] = text.split(/\s+/);
  const isValid =
    more.length === 0 && [from, to].every((word) => isLiteral(word) && fitsIn("cookiePath", word));
  return text !== "off" && (isValid ? { from, to } : undefined);
}

/** `default` stands for the name of nginx's own upstream, which no backend writes. */
function readLocation(annotations: AnnotationReader): Replacement | undefined {
  const parse = (text: string): string | undefined =>
    isLiteral(text) && fitsIn("location", text) ? text : undefined;
  const [from, to] = ["proxy-redirect-from", "proxy-redirect-to"].map((name) =>
    annotations.value(name, parse, "the beginning of a URL, with no regex or variable"),
  );
  if (!from || from === "off" || from === "default") return undefined;
  return to && to !== "off"
    ? { from, to }
    : annotations.reject("proxy-redirect-from", "has no proxy-redirect-to");
}
