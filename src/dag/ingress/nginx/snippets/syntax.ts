/* The syntax of nginx's configuration. A snippet is only ever read into these values, and never run. */

export interface Directive {
  readonly name: string;
  readonly args: readonly string[];
  readonly block?: readonly Directive[];
}

/** Why a snippet cannot be served. It never quotes an argument, which may be a credential. */
export class SnippetFault {
  constructor(readonly message: string) {}
}

const LONGEST_SNIPPET = 32_768;
const DEEPEST = 2;

/** Space, a comment, punctuation, a quoted word, or a bare one. A quote or a # means something only at a word's start. */
const TOKEN =
  /\s+|#.*|(?<mark>[;{}])|"(?<double>(?:[^"\\]|\\[\s\S])*)"(?=[\s;{)])|'(?<single>(?:[^'\\]|\\[\s\S])*)'(?=[\s;{)])|(?<bare>(?!["'])(?:\$\{|\\[\s\S]|[^\s;{\\])+)/y;

const ESCAPES: Readonly<Record<string, string>> = { t: "\t", r: "\r", n: "\n" };

export function parseSnippet(text: string): readonly Directive[] | SnippetFault {
  if (text.length > LONGEST_SNIPPET) return new SnippetFault(`is longer than ${LONGEST_SNIPPET} characters`);
  const invalid = new SnippetFault("is not in nginx's syntax");
  const top: Directive[] = [];
  const open = [top];
  let words: string[] = [];
  for (const token = new RegExp(TOKEN); token.lastIndex < text.length; ) {
    const found = token.exec(text);
    if (!found) return invalid;
    const { mark, double, single, bare } = found.groups ?? {};
    const word = double ?? single ?? bare;
    if (word !== undefined)
      words.push(word.replace(/\\(["'\\trn])/g, (_all, letter) => ESCAPES[letter] ?? letter));
    if (!mark) continue;
    const [name, ...args] = words;
    words = [];
    if (mark === "}") {
      if (name !== undefined || open.pop() === top) return invalid;
      continue;
    }
    if (name === undefined) return invalid;
    const block = mark === "{" ? [] : undefined;
    open.at(-1)?.push({ name, args, ...(block && { block }) });
    if (block && open.push(block) > DEEPEST + 1)
      return new SnippetFault("has blocks that are nested too deeply");
  }
  return words.length === 0 && open.length === 1 ? top : invalid;
}

/** Only a plain name is quoted: after a syntax slip, any word could stand in its place. */
export function nameOf({ name }: Directive): string {
  return /^[a-z][a-z_]{1,40}$/.test(name) ? name : "a directive";
}
