export type Colour = "red" | "yellow" | "green" | "bold" | "dim";
export type Paint = (colour: Colour, text: string) => string;

const CODES: Readonly<Record<Colour, number>> = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };

/** Colours for a terminal, unless NO_COLOR is set. FORCE_COLOR asks for them anywhere. */
export function paintFor({ isTTY }: { readonly isTTY?: boolean }, env = process.env): Paint {
  const isWanted = env.FORCE_COLOR ? env.FORCE_COLOR !== "0" : isTTY && env.TERM !== "dumb";
  return isWanted && !env.NO_COLOR
    ? (colour, text) => `\x1b[${CODES[colour]}m${text}\x1b[0m`
    : (_colour, text) => text;
}

/** Users' text must not move the cursor, start a new line or reverse the direction of writing. */
export function escapeControls(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** For a text whose line breaks are our own. */
export function escapeLines(text: string): string {
  return text.split("\n").map(escapeControls).join("\n");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** JSON escapes only the first 32 control characters by itself. */
export function asJson(value: unknown): string {
  return `${escapeLines(JSON.stringify(value, undefined, 2))}\n`;
}
