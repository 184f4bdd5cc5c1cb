/*
 * CGI, WSGI, PHP and Rack give a backend `X-User` and `X_User` under one name. So a header that Envoy sets or removes
 * is also removed in its other spellings: those that differ only in which separators are underscores.
 */

/** Each separator doubles the spellings. A name with more is matched by a regex. */
const MOST_LISTED_SEPARATORS = 4;
/** The regex that leaves out the name itself grows with the square of this. */
const MOST_EXACT_SEPARATORS = 12;

const SEPARATOR = /[-_]/;

function separatorsIn(name: string): number {
  return name.split(SEPARATOR).length - 1;
}

export function withDashes(name: string): string {
  return name.replaceAll("_", "-");
}

export function hasManySpellings(name: string): boolean {
  return separatorsIn(name) > MOST_LISTED_SEPARATORS;
}

/** Only for a name that does not have many. */
export function otherSpellings(name: string): string[] {
  const [first = "", ...words] = name.split(SEPARATOR);
  return words
    .reduce((starts, word) => starts.flatMap((start) => [`${start}-${word}`, `${start}_${word}`]), [first])
    .filter((spelling) => spelling !== name);
}

/** Each alternative is for the first separator that differs. For a very long name, it matches the name too. */
export function otherSpellingsRegex(name: string): string {
  const quoted = name.replace(/[$*+.^|]/g, "\\$&");
  const anySpelling = (text: string): string => text.replace(/[-_]/g, "[-_]");
  if (separatorsIn(name) > MOST_EXACT_SEPARATORS) return anySpelling(quoted);
  return [...quoted.matchAll(/[-_]/g)]
    .map(({ 0: separator, index }) =>
      [quoted.slice(0, index), separator === "-" ? "_" : "-", anySpelling(quoted.slice(index + 1))].join(""),
    )
    .join("|");
}

/** An upper estimate of the bytes that removing a name's other spellings takes in Envoy. */
export function sizeOfSpellings(name: string): number {
  return (name.length + 2) * Math.min(2 ** separatorsIn(name) - 1, 128);
}
