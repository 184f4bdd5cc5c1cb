/* Turns a condition on what one group of a regex captures into a condition on the whole path. */
import { REGEX_TOKEN } from "./regexes.ts";

type Item = string | Group;

interface Group {
  /** Without a name or a capture. It keeps its flags, as in `(?i:`. */
  readonly opening: string;
  /** The numbers of the capturing groups in it, and its own. */
  readonly numbers: number[];
  readonly number: number | undefined;
  readonly branches: Item[][];
  quantifier: string;
}

/**
 * A regex for the paths in which group `number` of `pattern` can capture a text that matches `body`. If a path can be
 * matched in several ways, one of them is enough. `mayBeAbsent` includes the paths that are matched without the group.
 */
export function whereGroupMatches(
  pattern: string,
  number: number,
  body: string,
  mayBeAbsent = false,
): string {
  const through = (group: Group): string => {
    const index = group.branches.findIndex((items) => items.some((item) => contains(item, number)));
    const branches = group.branches.map((items, at) =>
      items
        .map((item) =>
          contains(item, number)
            ? through(item)
            : at === index || mayBeAbsent || isFlags(item)
              ? print(item)
              : "",
        )
        .join(""),
    );
    // A flag that an earlier branch sets holds in the later ones too.
    const content = mayBeAbsent ? branches.join("|") : branches.slice(0, index + 1).join("");
    return repeated(group, `${group.opening}${group.number === number ? body : content})`, mayBeAbsent);
  };
  return through(parse(pattern));
}

/** `once` is the repetition that captures. Any others are as written. */
function repeated(group: Group, once: string, mayBeAbsent: boolean): string {
  const { quantifier } = group;
  const needed = mayBeAbsent && /^(?:[?*]|\{0)/.test(quantifier) ? `${once}?` : once;
  if (/^\?*$/.test(quantifier)) return needed;
  const others = print({ ...group, quantifier: "*" });
  return `${others}${needed}${others}`;
}

function contains(item: Item, number: number): item is Group {
  return typeof item !== "string" && item.numbers.includes(number);
}

function isFlags(item: Item): boolean {
  return typeof item === "string" && /^\(\?.*\)$/.test(item);
}

function print(item: Item): string {
  if (typeof item === "string") return item;
  return `${item.opening}${item.branches.map((items) => items.map(print).join("")).join("|")})${item.quantifier}`;
}

/** `pattern` is valid RE2. */
function parse(pattern: string): Group {
  const groupOf = (opening: string, number?: number): Group => ({
    opening,
    number,
    numbers: [],
    branches: [[]],
    quantifier: "",
  });
  const root = groupOf("(?:");
  const open = [root];
  let count = 0;
  for (const token of pattern.match(REGEX_TOKEN) ?? []) {
    const { branches } = open.at(-1) ?? root;
    const items = branches.at(-1) ?? [];
    const previous = items.at(-1);
    if (token === ")") open.pop();
    else if (token === "|") branches.push([]);
    else if (token.startsWith("(") && !isFlags(token)) {
      const captures = !token.endsWith(":");
      const group = captures ? groupOf("(?:", ++count) : groupOf(token);
      items.push(group);
      open.push(group);
      if (captures) for (const { numbers } of open) numbers.push(count);
    } else if (typeof previous === "object" && /^(?:[*+?]|\{\d+,?\d*\})$/.test(token))
      previous.quantifier += token;
    else items.push(token);
  }
  return root;
}
