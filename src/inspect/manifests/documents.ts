/* Cuts a file into documents before any is parsed, so that a broken document hides no other. */
export interface Chunk {
  readonly text: string;
  /** The line and column of the chunk's first character. */
  readonly line: number;
  readonly column: number;
}

export function chunksOf(text: string): Chunk[] {
  const starts = [0, ...[...text.matchAll(/^---(?=\s|$)/gm)].map(({ index }) => index)];
  const pieces = starts.flatMap((start, place) => jsonValues(text.slice(start, starts[place + 1])));
  let [line, column] = [1, 1];
  return pieces.map((piece) => {
    const chunk = { text: piece, line, column };
    ({ line, column } = positionIn(chunk, piece.length));
    return chunk;
  });
}

export function positionIn({ text, line, column }: Chunk, offset: number): Omit<Chunk, "text"> {
  let [lines, lineStart] = [0, 0];
  for (let end = text.indexOf("\n"); end >= 0 && end < offset; end = text.indexOf("\n", end + 1)) {
    lines++;
    lineStart = end + 1;
  }
  return { line: line + lines, column: offset - lineStart + (lines > 0 ? 1 : column) };
}

/** JSON objects may follow one another with nothing between, as jq prints them. */
function jsonValues(text: string): string[] {
  if (!/^\s*\{\s*"/.test(text)) return [text];
  const values: string[] = [];
  let [start, depth, isQuoted] = [0, 0, false];
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') isQuoted = !isQuoted;
    else if (isQuoted) index += Number(character === "\\");
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) {
      values.push(text.slice(start, index + 1));
      start = index + 1;
    }
  }
  return [...values, text.slice(start)];
}
