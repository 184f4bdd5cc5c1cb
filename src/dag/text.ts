import { RE2JS } from "re2js";

const LONGEST_REGEX = 16_384;
const LARGEST_REGEX_PROGRAM = 20_000;

interface RegexCheck {
  readonly fault: string | undefined;
  /** Roughly the work of compiling it, in RE2 instructions. */
  readonly cost: number;
}

/** A regex is measured before it is checked, and checked again wherever its object is included. */
const cache = new Map<string, RegexCheck>();
const MOST_CACHED = 1000;

function checkRegex(pattern: string): RegexCheck {
  if (pattern.length > LONGEST_REGEX)
    return { fault: `the regex is longer than ${LONGEST_REGEX} characters`, cost: 0 };
  const result = cache.get(pattern) ?? compile(pattern);
  if (cache.size >= MOST_CACHED) cache.clear();
  cache.set(pattern, result);
  return result;
}

/** A Unicode class counts as one instruction, but takes far more work to compile. */
const UNICODE_CLASS_COST = 50;

function compile(pattern: string): RegexCheck {
  const reading = pattern.length + UNICODE_CLASS_COST * (pattern.split(/\\p/i).length - 1);
  try {
    const size = RE2JS.compile(pattern).programSize();
    const fault =
      size <= LARGEST_REGEX_PROGRAM
        ? escapeFault(pattern)
        : "the regex compiles to too large a program; use smaller repeat counts";
    return { fault, cost: Math.max(size, reading) };
  } catch (cause) {
    const detail = cause instanceof Error ? cause.message.replace("error parsing regexp: ", "") : "";
    return { fault: `this is not an RE2 regex (${detail.slice(0, 200)})`, cost: reading };
  }
}

/** Why Envoy could not use this regex, if it could not. JavaScript's own dialect is not RE2's. */
export function regexFault(pattern: string): string | undefined {
  return checkRegex(pattern).fault;
}

export function regexCost(pattern: string): number {
  return checkRegex(pattern).cost;
}

/** Quoted text, a character by its number, a Unicode class, or any other escape. */
const ESCAPES = /\\Q.*?(?:\\E|$)|\\x\{(?<hex>\w+)\}|\\(?<octal>[0-7]{3})|\\[pP]\{\^?(?<category>\w+)\}|\\./gs;
const CLASSES_THAT_ENVOY_LACKS = /^(?:Ascii|ASCII.*|Assigned|Cn|LC|Emoji.*|Extended_Pictographic)$/;

/** What re2js accepts and Envoy does not: its RE2 is older, and matches bytes. */
function escapeFault(pattern: string): string | undefined {
  for (const { 0: text, groups: { hex = "0", octal = "0", category = "" } = {} } of pattern.matchAll(
    ESCAPES,
  )) {
    const isWide = Math.max(Number.parseInt(hex, 16), Number.parseInt(octal, 8)) > 0xff;
    if (isWide) return `Envoy matches bytes, and ${text.slice(0, 20)} is more than one`;
    if (CLASSES_THAT_ENVOY_LACKS.test(category)) return `Envoy does not know the class ${text}`;
  }
  return undefined;
}

/** An RFC 9110 token, which is what a header's name must be. */
export function isToken(text: string): boolean {
  return /^[-!#$%&'*+.^_`|~0-9A-Za-z]+$/.test(text);
}

/** Anything that could end or break a line of HTTP. A tab is allowed there. */
export function hasControlCharacter(text: string): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
  return /[\x00-\x08\x0a-\x1f\x7f]/.test(text);
}

/** A DNS name in lower case, perhaps with `*` as its first label. */
export function isHostName(text: string): boolean {
  const labels = text.replace(/^\*\./, "").split(".");
  return text.length <= 253 && labels.every((label) => /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(label));
}

export const LARGEST_UINT32 = 2 ** 32 - 1;
