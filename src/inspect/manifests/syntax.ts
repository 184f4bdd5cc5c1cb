/* One document's syntax tree, and where a field is in it. */
import {
  Composer,
  type CST,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  type Node,
  Parser,
  type YAMLError,
} from "yaml";
import type { FieldPath } from "../../model/index.ts";
import { MAX_DEPTH, notYaml, tooDeep, UnreadableError } from "./limits.ts";

/** The tree has every scalar as a string, and keeps duplicate keys. */
export function parseTree(text: string): Node | null {
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false, prettyErrors: false });
  // A directive belongs to the document after it, but chunksOf has split the two, so it becomes a comment.
  const documents = [
    ...composer.compose(tokensOf(text.replace(/^%(YAML|TAG) .*\n/gm, (line) => `#${line.slice(1)}`))),
  ];
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) throw templateIn(text) ?? explain(error, text);
  const [first, second] = documents.filter(
    ({ contents }) => contents && contents.range[1] > contents.range[0],
  );
  if (second) throw notYaml("starts another document; put a line of --- before it", second.range[0]);
  return first?.contents ?? null;
}

/** Depth is bounded here, before anything recurses. */
function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(parser.offset - lexeme.length);
  }
  yield* parser.end();
}

export function unrendered(offset: number): UnreadableError {
  return new UnreadableError(
    "UnrenderedTemplate",
    "is a template that has not been rendered; give the output of `helm template` instead",
    offset,
  );
}

function templateIn(text: string): UnreadableError | undefined {
  const found = /^[^#"'\n]*?(?=\{\{|\{%)/m.exec(text);
  return found ? unrendered(found.index + found[0].length) : undefined;
}

/** Removes any quotation of the file from the parser's message, since the file may be a Secret. */
function explain({ code, message, pos: [offset] }: YAMLError, text: string): UnreadableError {
  const lineStart = text.lastIndexOf("\n", offset) + 1;
  if (code === "TAB_AS_INDENT" || /^ *\t/.test(text.slice(lineStart, lineStart + 200))) {
    return new UnreadableError("Tab", "is indented with a tab, which YAML forbids; use spaces", offset);
  }
  return notYaml(`is not valid YAML: ${message.replace(/(: ["'\w].*| \S*[|>!&*]\S{2,}.*)$/s, "")}`, offset);
}

/** The offset of a field, or of its nearest ancestor if the field is absent. */
export function offsetOf(root: Node | null, at: FieldPath): number {
  let node: unknown = root;
  let offset = root?.range?.[0] ?? 0;
  for (const step of at) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && key.source === String(step))
      : undefined;
    const item: unknown = isSeq(node) && typeof step === "number" ? node.items[step] : undefined;
    const marker = pair?.key ?? item;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair?.value ?? item;
  }
  return offset;
}
