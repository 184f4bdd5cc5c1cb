import type { Fields } from "../../../api/lenient.ts";
import { parseHeaderValue } from "../../../dag/policy/header-values.ts";
import type { Header, HeaderValue, PolicyKey, PolicyValue, Scheme, Upstream } from "../../../model/index.ts";

export interface WriterContext {
  readonly namespace: string;
  readonly scheme: Scheme;
  /** Reports a part of the policy that no field of a RoutePolicy has. */
  lose(part: string, controlsAccess?: boolean): undefined;
  /** Reports a difference that changes no answer by itself. */
  warn(message: string): void;
  /** Reports each of these fields that is set. */
  loseUnread(fields: object): void;
}

/** The inverse of a descriptor's `read`. Several specs are several RoutePolicies, whose access controls add up. */
export type Writers = {
  readonly [Key in PolicyKey]?: (
    value: PolicyValue<Key>,
    context: WriterContext,
  ) => Fields | readonly Fields[];
};

/** Undefined if a RoutePolicy would not read it back as it is. */
export function writeValue(value: HeaderValue): string | undefined {
  const text = value.map((part) => ("text" in part ? part.text : `%${part.variable}%`)).join("");
  const variablesOf = (parts: HeaderValue): string =>
    JSON.stringify(parts.filter((part) => "variable" in part));
  return text && variablesOf(parseHeaderValue(text, new Map())) === variablesOf(value) ? text : undefined;
}

export function writeHeaders(
  headers: readonly Header[],
  { lose }: WriterContext,
): { name: string; value: string }[] {
  return headers.flatMap(({ name, value: parts }) => {
    const value = writeValue(parts) ?? lose(`the value of ${name}`);
    return value === undefined ? [] : { name, value };
  });
}

export function writeService({ namespace, service, port, dns }: Upstream, context: WriterContext): Fields {
  if (namespace !== context.namespace || (dns && !service))
    context.lose(`a server outside namespace ${context.namespace}`);
  return { name: service, port };
}
