/* Seeded matches with many shared beginnings, and requests for them. */
import fc from "fast-check";

const word = fc.constantFrom("a", "b", "A", "ab", "é");
const path = fc
  .array(fc.tuple(fc.constantFrom("/", "/", ""), word), { maxLength: 4 })
  .map((parts) => `/${parts.flat().join("").replace(/^\//, "")}`);
const regex = fc
  .tuple(
    fc.constantFrom("", "", "", "(?i)", "/b|"),
    path,
    fc.constantFrom("", ".*", "?", "*/b", "(?i)b.*", "{0}"),
  )
  .map((parts) => parts.join(""));

export const pathMatch = fc.oneof(
  { weight: 3, arbitrary: fc.record({ kind: fc.constantFrom("prefix", "exact"), value: path }) },
  fc.record({ kind: fc.constant("segments"), value: path.filter((value) => value !== "/") }),
  fc.record({ kind: fc.constant("regex"), value: regex }),
);

export const sampleRequest = fc.record({
  path: fc.tuple(path, fc.constantFrom("", "", "/", "x")).map((parts) => parts.join("")),
  query: fc.constantFrom("", "", "?q=1", "?q=/a"),
  header: fc.constantFrom("0", "1"),
});
