/* Reads annotations as ingress-nginx does: a value that is not valid gives the default, here with a warning. */
import type { Annotations } from "../../../api/index.ts";
import { splitList } from "../../../config/index.ts";
import { quote } from "../../../model/index.ts";
import { Findings } from "../../findings.ts";
import { ANNOTATIONS } from "../../inputs/options.ts";
import { IGNORED } from "../parser.ts";
import { NGINX_PREFIX, type Row } from "./family.ts";

export const DIFFERS = "IngressError/AnnotationDiffers";
export const UNENFORCEABLE = "IngressError/UnsupportedAccessControl";

/** Returns undefined for a text that is not valid. */
export type ValueParser<Value> = (text: string) => Value | undefined;

/** The spellings that Go accepts. */
export function parseFlag(text: string): boolean | undefined {
  if (/^(1|t|T|true|TRUE|True)$/.test(text)) return true;
  return /^(0|f|F|false|FALSE|False)$/.test(text) ? false : undefined;
}

export function parseInteger(text: string): number | undefined {
  return /^[-+]?\d{1,15}$/.test(text) ? Number(text) : undefined;
}

/** Each name is given without the prefix. */
export class AnnotationReader {
  constructor(
    private readonly annotations: Annotations,
    private readonly rows: ReadonlyMap<string, Row>,
    /** The ConfigMap's values for the annotations of the same names. */
    private readonly defaults: Readonly<Record<string, string>> = {},
    readonly findings = new Findings(ANNOTATIONS),
  ) {}

  /** What the Ingress itself has, trimmed. An empty value counts as absent. */
  written(name: string): string | undefined {
    return this.annotations[this.keyOf(name)]?.trim() || undefined;
  }

  /** The Ingress's value, or else the ConfigMap's. */
  text(name: string): string | undefined {
    return this.written(name) ?? this.defaultOf(name);
  }

  /** `expected` completes "… is not". A value that is not valid is quoted, and counts as an error if it controls access. */
  value<Value>(name: string, parse: ValueParser<Value>, expected: string): Value | undefined {
    const [written, byDefault] = [this.written(name), this.defaultOf(name)];
    const own = written === undefined ? undefined : parse(written);
    if (written !== undefined && own === undefined) this.reject(name, `${quote(written)} is not ${expected}`);
    return own ?? (byDefault === undefined ? undefined : parse(byDefault));
  }

  flag(name: string, byDefault = false): boolean {
    return this.value(name, parseFlag, "true or false") ?? byDefault;
  }

  integer(name: string, min = 0, max = 2 ** 31 - 1): number | undefined {
    const inRange = (text: string): number | undefined => {
      const number = parseInteger(text);
      return number !== undefined && number >= min && number <= max ? number : undefined;
    };
    return this.value(name, inRange, `a whole number from ${min} to ${max}`);
  }

  /** Letter case is ignored. */
  choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const find = (text: string): Choice | undefined =>
      choices.find((one) => one.toLowerCase() === text.toLowerCase());
    return this.value(name, find, `one of ${choices.join(", ")}`);
  }

  matching(name: string, pattern: RegExp, expected: string): string | undefined {
    return this.value(name, (text) => (pattern.test(text) ? text : undefined), expected);
  }

  /** The items between commas. */
  list(name: string): string[] {
    return splitList(this.text(name) ?? "");
  }

  /** For a check that reports by itself. Its errors close the Ingress only if the row controls access. */
  at(name: string): Findings {
    return this.findings.at(this.keyOf(name));
  }

  /** The value cannot be used. That closes the Ingress if the row controls access, and is a warning otherwise. */
  reject(name: string, message: string): undefined {
    return this.rows.get(name)?.controlsAccess
      ? this.at(name).error(UNENFORCEABLE, message)
      : this.at(name).warn(IGNORED, `${message}, so it is ignored`);
  }

  /** For a difference from ingress-nginx that only some values or hosts have. */
  differs(name: string, message: string): undefined {
    return this.at(name).warn(DIFFERS, message);
  }

  /** The whole name under which the Ingress has it. */
  private keyOf(name: string): string {
    const alias = this.rows.get(name)?.alias;
    const isAliased = alias && !this.annotations[NGINX_PREFIX + name]?.trim();
    return NGINX_PREFIX + (isAliased && NGINX_PREFIX + alias in this.annotations ? alias : name);
  }

  private defaultOf(name: string): string | undefined {
    const alias = this.rows.get(name)?.alias;
    return (this.defaults[name] ?? (alias && this.defaults[alias]))?.trim() || undefined;
  }
}
