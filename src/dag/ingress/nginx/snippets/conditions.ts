/* The tests of `if`, `location` and `rewrite`, as header matches. */
import { RE2JS } from "re2js";
import type { RefusedPath, ValueMatch } from "../../../../model/index.ts";
import { hasControlCharacter, regexFault } from "../../../text.ts";
import { SnippetFault } from "./syntax.ts";

export interface Condition {
  readonly test: ValueMatch;
  /** Set if it is about the decoded path. The regex as written. */
  readonly ofPath?: string;
}

const HEADERS: Readonly<Record<string, string>> = {
  $request_uri: ":path",
  $request_method: ":method",
  $http_host: ":authority",
  $scheme: "x-forwarded-proto",
};

/** An escape, a character class, or one character. */
const REGEX_TOKEN = /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|./gs;

/** `args` are those of `if`, with their parentheses. */
export function readCondition(args: readonly string[]): Condition | SnippetFault {
  const words = args.map((word, index) => (index === 0 ? word.replace(/^\(/, "") : word));
  const last = words.pop()?.replace(/\)$/, "");
  const [variable = "", operator, operand = "", ...more] = [...words, ...(last ? [last] : [])].slice(
    words[0] === "" ? 1 : 0,
  );
  // A variable alone is false if it is empty or 0.
  if (operator === undefined) return conditionOn(variable, "^0?$", true);
  const invert = operator.startsWith("!");
  if (more.length === 0 && /^!?=$/.test(operator) && !operand.includes("$"))
    return conditionOn(variable, `^${RE2JS.quote(operand)}$`, invert);
  if (more.length === 0 && /^!?~\*?$/.test(operator))
    return conditionOn(variable, operator.endsWith("*") ? `(?i)${operand}` : operand, invert);
  return new SnippetFault("has an if whose test Bulkhead cannot make");
}

/** `args` are those of `location`. */
export function readLocation(args: readonly string[]): Condition | SnippetFault {
  const [path = "", modifier = ""] = args.toReversed();
  const regex = new Map([
    ["~", path],
    ["~*", `(?i)${path}`],
    ["=", `^${RE2JS.quote(path)}$`],
    ["^~", `^${RE2JS.quote(path)}`],
    ["", path.startsWith("/") ? `^${RE2JS.quote(path)}` : undefined],
  ]).get(modifier);
  if (regex === undefined || args.length > 2)
    return new SnippetFault("has a location that Bulkhead cannot match");
  return conditionOn("$uri", regex, false);
}

/** `regex` may match anywhere in the variable's value. */
export function conditionOn(variable: string, regex: string, invert: boolean): Condition | SnippetFault {
  const fault = new SnippetFault("has a regex that RE2 cannot match as nginx does");
  if (hasControlCharacter(regex) || regexFault(regex)) return fault;
  const found = headerTest(variable, regex);
  if (!found) return new SnippetFault("tests a variable that Bulkhead lacks");
  const [name, value] = found;
  if (value === undefined || regexFault(value)) return fault;
  const test = { name, kind: "regex", value, invert, ignoreCase: false, missingAsEmpty: true } as const;
  return variable === "$uri" ? { test, ofPath: regex } : { test };
}

function headerTest(variable: string, regex: string): [name: string, regex: string | undefined] | undefined {
  if (variable === "$uri") return [":path", before("?", regex)];
  // nginx has the name in lower case, and without a final dot.
  if (variable === "$host") return [":authority", before(":", `(?i)${regex}`, "\\.?")];
  const header =
    HEADERS[variable] ?? /^\$http_(\w{1,64})$/.exec(variable)?.[1]?.replaceAll("_", "-").toLowerCase();
  return header ? [header, `.*(?:${regex}).*`] : undefined;
}

/** Confines a regex to what comes before `end`, as a path comes before its query. Undefined if that cannot be done. */
function before(end: "?" | ":", regex: string, tail = ""): string | undefined {
  const tokens = regex.match(REGEX_TOKEN) ?? [];
  const isPlain = (token: string): boolean =>
    token.length === 1 || /^\\[^A-Za-z0-9]$|^\\[bdws]$/.test(token) || /^\[(?!.*\[:)/.test(token);
  if (!tokens.every(isPlain)) return undefined;
  const confined = tokens.map((token) => {
    if (token === ".") return `[^${end}]`;
    if (token === "$") return `${tail}(?:\\${end}.*)?$`;
    return token.startsWith("[^") ? `${token.slice(0, -1).replace(/(?<!\\)-$/, "\\-")}${end}]` : token;
  });
  const matchesEnd = (token: string): boolean =>
    token.length > 1 && !token.startsWith("[^") && RE2JS.matches(token, end);
  return tokens.some(matchesEnd) ? undefined : `[^${end}]*(?:${confined.join("")}).*`;
}

/** nginx tests the decoded path. So where a test of it refuses requests, so are the escapes that could hide from it. */
export function hidingEscapes(regexes: readonly string[]): RefusedPath {
  const characters = [..."/:@;,=&!' "].filter(
    (one) => one === "/" || regexes.some((regex) => regex.replaceAll("(?:", "").includes(one)),
  );
  const escapes = characters.map((one) => one.charCodeAt(0).toString(16));
  return {
    reason: "protected-path",
    regexes: [`(?i).*%(?:${escapes.join("|")}).*`],
    except: [],
    headers: [],
    onlyOn: undefined,
  };
}
