const NANOSECONDS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1_000n,
  "\u00b5s": 1_000n, // the micro sign
  "\u03bcs": 1_000n, // the Greek letter
  ms: 1_000_000n,
  s: 1_000_000_000n,
  m: 60_000_000_000n,
  h: 3_600_000_000_000n,
};

// Go counts nanoseconds in a signed 64-bit integer, which has at most 19 digits.
const LIMIT = 2n ** 63n;
const MOST_DIGITS = 19;

/** Reads a duration in Go's syntax, such as `1m30s` or `-1.5h`, as milliseconds. */
export function parseDuration(text: string): number | undefined {
  const isNegative = text.startsWith("-");
  const magnitude = sumOfTerms(text.replace(/^[-+]/, ""));
  if (magnitude === undefined) return undefined;
  const nanoseconds = isNegative ? -magnitude : magnitude;
  if (nanoseconds < -LIMIT || nanoseconds >= LIMIT) return undefined;
  // Converted in two parts, so that whole milliseconds stay exact beyond 2^53 nanoseconds.
  return Number(nanoseconds / 1_000_000n) + Number(nanoseconds % 1_000_000n) / 1e6;
}

function sumOfTerms(text: string): bigint | undefined {
  if (text === "0") return 0n;
  // One term at a time: a pattern for the whole text would backtrack.
  const term = /(\d*)(?:\.(\d*))?([^\d.]+)/y;
  let sum = 0n;
  do {
    const [, whole = "", fraction = "", unit = ""] = term.exec(text) ?? [];
    const nanoseconds = termValue(whole, fraction, unit);
    if (nanoseconds === undefined) return undefined;
    sum += nanoseconds;
  } while (term.lastIndex < text.length);
  return sum;
}

function termValue(whole: string, fraction: string, unitName: string): bigint | undefined {
  const unit = Object.hasOwn(NANOSECONDS, unitName) ? NANOSECONDS[unitName] : undefined;
  if (unit === undefined || whole + fraction === "") return undefined;
  const digits = whole.replace(/^0+/, "");
  if (digits.length > MOST_DIGITS) return undefined;
  const decimals = fraction.slice(0, MOST_DIGITS);
  return (BigInt(digits + decimals) * unit) / 10n ** BigInt(decimals.length);
}
