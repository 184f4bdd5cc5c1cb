/* Puts rules into HTTPRoutes, and their policies into RoutePolicies. */
import type { Fields } from "../../../api/lenient.ts";
import { ANY_HOST, splitObjectId } from "../../../model/index.ts";
import {
  type Converted,
  converted,
  keptAnnotations,
  type Original,
  unlessEmpty,
  unusedName,
} from "../converted.ts";
import type { Rule, Site } from "./hosts.ts";
import { GATEWAY_API } from "./listeners.ts";

const MAX_RULES = 16;
const POLICY_GROUP = "bulkhead.dev";

export interface WrittenRoute extends Converted {
  readonly rules: readonly Rule[];
}

export class RouteWriter {
  readonly routes: WrittenRoute[] = [];
  /** By the Ingress and the spec, so that its rules share equal ones. */
  readonly policies = new Map<string, Converted & { readonly name: string }>();

  /** The names in use, as `namespace/name`. The new ones are added. */
  constructor(private readonly usedNames: Readonly<Record<"HTTPRoute" | "RoutePolicy", Set<string>>>) {}

  /** `parentOf` gives the parentRef for a namespace's routes. */
  add({ host, scheme, rules: all }: Site, parentOf: (namespace: string) => object): void {
    for (const original of new Set(all.map((rule) => rule.original))) {
      const { namespace, name } = splitObjectId(original.subject.id);
      const own = all.filter((rule) => rule.original === original);
      for (let start = 0; start < own.length; start += MAX_RULES) {
        const rules = own.slice(start, start + MAX_RULES);
        const spec = {
          parentRefs: [parentOf(namespace)],
          hostnames: host === ANY_HOST ? undefined : [host],
          rules: rules.map((rule) => this.writeRule(rule)),
        };
        const routeName = unusedName(`${name}-${scheme}`, namespace, this.usedNames.HTTPRoute);
        const type = { apiVersion: GATEWAY_API, kind: "HTTPRoute" };
        this.routes.push({
          ...converted(type, routeName, spec, [original], keptAnnotations([original])),
          rules,
        });
      }
    }
  }

  /** A rule names its policies by ExtensionRef, so that it answers 500 and is never open while one is missing. */
  private writeRule({ match, filters = [], backendRefs, policies = [], original }: Rule): object {
    const isServed = backendRefs || filters.length > 0;
    const names = isServed
      ? [...policies.map((spec) => this.policyName(spec, original)), ...original.routePolicies]
      : [];
    const references = names.map((name) => ({
      type: "ExtensionRef",
      extensionRef: { group: POLICY_GROUP, kind: "RoutePolicy", name },
    }));
    return { matches: [match], filters: unlessEmpty([...references, ...filters]), backendRefs };
  }

  private policyName(spec: Fields, original: Original): string {
    const key = `${original.subject.id} ${JSON.stringify(spec)}`;
    const known = this.policies.get(key);
    if (known) return known.name;
    const { namespace, name: stem } = splitObjectId(original.subject.id);
    const name = unusedName(stem, namespace, this.usedNames.RoutePolicy);
    const type = { apiVersion: `${POLICY_GROUP}/v1alpha1`, kind: "RoutePolicy" };
    this.policies.set(key, { ...converted(type, name, spec, [original], {}), name });
    return name;
  }
}
