/* Which RoutePolicy each part of a route's policy came from. */
import { policies } from "../dag/policy/index.ts";
import type { PolicyKey, PolicySource, Route } from "../model/index.ts";
import { nameOf } from "./finding.ts";

/** One RoutePolicy at or above a route. `--output json` prints this as it is. */
export interface PolicyOrigin {
  readonly policy: string;
  /** The object that it targets, or the route that names it. */
  readonly target: string;
  readonly sectionName?: string | undefined;
  readonly isExtensionRef?: boolean | undefined;
  /** The parts of the route's policy that it contributes to, such as "an IP filter". */
  readonly gives: readonly string[];
  readonly invalid: readonly string[];
}

/** The outermost comes first. */
export function originsOf(route: Route | undefined): PolicyOrigin[] {
  const names = (keys: readonly PolicyKey[]): string[] => [...new Set(keys.map((key) => policies[key].name))];
  return (route?.policySources ?? []).map(
    ({ policy, target, sectionName, isExtensionRef, keys, invalid }) => ({
      policy: nameOf(policy),
      target: nameOf(target),
      sectionName,
      isExtensionRef,
      gives: names(keys.filter((key) => !invalid.includes(key))),
      invalid: names(invalid),
    }),
  );
}

export function describeOrigin({
  policy,
  target,
  sectionName,
  isExtensionRef,
  gives,
  invalid,
}: PolicyOrigin): string {
  const place = `${isExtensionRef ? "named by" : "on"} ${target}${sectionName ? `, section ${sectionName}` : ""}`;
  const parts = [...gives, ...invalid.map((name) => `${name} (invalid)`)];
  return `${policy}, ${place}: ${parts.join(", ") || "nothing of it applies here"}`;
}

/** `RoutePolicy a, RoutePolicy b`, of those that contribute to the key if one is given. Empty if there are none. */
export function namesOfSources(sources: readonly PolicySource[] = [], key?: PolicyKey): string {
  const contributing = sources.filter(({ keys }) => !key || keys.includes(key));
  return [...new Set(contributing.map(({ policy }) => nameOf(policy)))].join(", ");
}
