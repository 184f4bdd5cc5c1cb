import { RE2JS } from "re2js";
import { type Forward, matchingRegex, quote, type ValueMatch } from "../../../../model/index.ts";
import { isToken, regexFault } from "../../../text.ts";
import { ACCESS_CONTROL, exact, type Family } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";

/** A canary has no routes for these to edit. ../canaries.ts adds it to those of its primary. */
export const canaries: Family = {
  rows: {
    // With a value that cannot be read, it would serve as an Ingress of its own, without its primary's access controls.
    canary: exact(
      "Shares the requests for the Service of the Ingress with the same host and path, which must be in the same namespace. That Ingress's annotations apply.",
      ACCESS_CONTROL,
    ),
    "canary-by-header": exact(
      "A request header that picks the canary with `always`, and the primary with `never`.",
    ),
    "canary-by-header-value": exact(
      "The value of that header that picks the canary, in place of those words.",
    ),
    "canary-by-header-pattern": exact("The same as a regex, in RE2's syntax."),
    "canary-by-cookie": exact("A cookie that picks with `always` and `never`, after the header."),
    "canary-weight": exact("The canary's share of the other requests."),
    "canary-weight-total": exact("What that share is out of. 100 at least."),
    "affinity-canary-behavior": exact(
      "Under cookie affinity a session stays on the canary, or with `legacy` only on the primary.",
    ),
  },
  parse(annotations) {
    annotations.flag("canary");
    return undefined;
  },
};

/** A canary's backend comes after its primary's. */
const [PRIMARY, CANARY] = [0, 1];

export interface Shaping {
  readonly pins: NonNullable<Forward["pins"]>;
  readonly weight: number;
  readonly total: number;
  readonly keepsSessions: boolean;
}

export function readShaping(annotations: AnnotationReader): Shaping {
  const total = Math.max(annotations.integer("canary-weight-total") ?? 0, 100);
  return {
    pins: [...pinsByHeader(annotations), ...pinsByCookie(annotations)],
    weight: Math.min(annotations.integer("canary-weight") ?? 0, total),
    total,
    keepsSessions: annotations.choice("affinity-canary-behavior", ["sticky", "legacy"]) !== "legacy",
  };
}

function nameIn(annotations: AnnotationReader, name: string): string | undefined {
  return annotations.value(
    name,
    (text) => (isToken(text) && text.length <= 256 ? text : undefined),
    "a name",
  );
}

function byWords(test: (word: string) => ValueMatch): Shaping["pins"] {
  return [
    { header: test("always"), backend: CANARY },
    { header: test("never"), backend: PRIMARY },
  ];
}

function pinsByHeader(annotations: AnnotationReader): Shaping["pins"] {
  // nginx reads a dash and an underscore alike, and drops a header that has the latter.
  const name = nameIn(annotations, "canary-by-header")?.toLowerCase().replaceAll("_", "-");
  if (!name) return [];
  const equalTo = (value: string): ValueMatch => ({ ...matchingRegex(name, value), kind: "exact" });
  if (annotations.written("canary-by-header-value")) {
    const value = annotations.matching("canary-by-header-value", /^[ -~]{1,1024}$/, "a header's value");
    return value ? [{ header: equalTo(value), backend: CANARY }] : [];
  }
  const pattern = annotations.written("canary-by-header-pattern");
  if (!pattern) return byWords(equalTo);
  const anywhere = `.*(?:${pattern}).*`;
  const fault = regexFault(pattern) ?? regexFault(anywhere);
  if (!fault) return [{ header: matchingRegex(name, anywhere), backend: CANARY }];
  annotations.reject("canary-by-header-pattern", `${quote(pattern)} cannot be used: ${fault}`);
  return [];
}

function pinsByCookie(annotations: AnnotationReader): Shaping["pins"] {
  const name = nameIn(annotations, "canary-by-cookie");
  if (!name) return [];
  return byWords((word) => matchingRegex("cookie", `(?:.*; *)?(?i:${RE2JS.quote(name)})=${word}(?:;.*)?`));
}
