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
import { DEEPEST_NESTING, Illegible, tooDeep } from "./limits.ts";

/** It leaves every scalar as text, and keeps keys that repeat. */
export function parseTree(text: string): Node | null {
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false, prettyErrors: false });
  // A directive belongs to the document after it, and has been cut off from that.
  const documents = [
    ...composer.compose(tokensOf(text.replace(/^%(YAML|TAG) .*\n/gm, (line) => `#${line.slice(1)}`))),
  ];
  const [fault] = documents.flatMap(({ errors }) => errors);
  if (fault) throw templateIn(text) ?? explain(fault, text);
  const [first, second] = documents.filter(
    ({ contents }) => contents && contents.range[1] > contents.range[0],
  );
  if (second)
    throw new Illegible("NotYAML", "starts another document; put a line of --- before it", second.range[0]);
  return first?.contents ?? null;
}

/** Depth is bounded here, before anything recurses. */
function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > DEEPEST_NESTING + 2) throw tooDeep(parser.offset - lexeme.length);
  }
  yield* parser.end();
}

export function unrendered(offset: number): Illegible {
  return new Illegible(
    "UnrenderedTemplate",
    "is a template that has not been rendered; give the output of `helm template` instead",
    offset,
  );
}

function templateIn(text: string): Illegible | undefined {
  const found = /^[^#"'\n]*?(?=\{\{|\{%)/m.exec(text);
  return found ? unrendered(found.index + found[0].length) : undefined;
}

/** The parser's own words may quote the file, which may be a Secret. */
function explain({ code, message, pos: [offset] }: YAMLError, text: string): Illegible {
  const lineStart = text.lastIndexOf("\n", offset) + 1;
  if (code === "TAB_AS_INDENT" || /^ *\t/.test(text.slice(lineStart, lineStart + 200))) {
    return new Illegible("Tab", "is indented with a tab, which YAML forbids; use spaces", offset);
  }
  return new Illegible(
    "NotYAML",
    `is not valid YAML: ${message.replace(/(: ["'\w].*| \S*[|>!&*]\S{2,}.*)$/s, "")}`,
    offset,
  );
}

/** Where a field was written, or else the nearest thing above it. */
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
