/* Reads an unquoted scalar as kubectl does: YAML 1.1, without base 60 numbers and dates. */
const WORDS = new Map<string, boolean | null>([
  ..."y Y yes Yes YES on On ON true True TRUE".split(" ").map((word) => [word, true] as const),
  ..."n N no No NO off Off OFF false False FALSE".split(" ").map((word) => [word, false] as const),
  ...["", "~", "null", "Null", "NULL"].map((word) => [word, null] as const),
]);

const OCTAL = /^0[0-7]+$/;
const WITH_BASE = /^0(x[\da-f]+|o[0-7]+|b[01]+)$/i;
const DECIMAL = /^(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

/** Returns NaN for `.inf` and `.nan`, which JSON cannot represent. */
export function plainValue(word: string): string | number | boolean | null {
  const known = WORDS.get(word);
  if (known !== undefined) return known;
  if (!/^[-+.\d]/.test(word)) return word;
  if (/^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/.test(word)) return Number.NaN;

  const digits = word.replaceAll("_", "").replace(/^[-+]/, "");
  const sign = word.startsWith("-") ? -1 : 1;
  if (OCTAL.test(digits)) return sign * Number.parseInt(digits, 8);
  const number = WITH_BASE.test(digits) || DECIMAL.test(digits) ? Number(digits) : Number.NaN;
  return Number.isFinite(number) ? sign * number || 0 : word;
}
