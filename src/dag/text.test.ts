import { expect, test } from "vitest";
import { regexFault } from "./text.ts";

test.for([
  "日本",
  "\\xff",
  "\\p{Greek}",
  "\\p{^Lu}",
  "\\pL{1000}",
  "(?<a>x)",
  "a{1000}",
  "\\Q\\777\\E",
  "\\\\777",
])("%s is taken", (pattern) => expect(regexFault(pattern)).toBeUndefined());

test.for(["(?=a)", "(a+)\\1", "a{1001}", "\\x{100}", "\\777", "\\p{Ascii}", "\\P{Emoji}", "\\p{LC}"])(
  "%s is refused",
  (pattern) => expect(regexFault(pattern)).toBeDefined(),
);
