/* The manual's recipes. Each is a heading, with a YAML block under it that has a RoutePolicy. */
import { readFileSync } from "node:fs";
import { parseAllDocuments } from "yaml";
import type { KubeObject } from "../cluster/api.ts";

const PAGES = ["password.md", "sign-in.md", "access-control.md", "traffic-policies.md"];

/** The YAML of each recipe, by its heading. */
export const recipes = new Map<string, string>(
  PAGES.flatMap((page) =>
    readFileSync(new URL(`../../docs/app-teams/${page}`, import.meta.url), "utf8").split(/^#{2,3} /m),
  )
    .map((section) => [section.split("\n")[0], /^```yaml\n(.*?)^```/ms.exec(section)?.[1]] as const)
    .filter(([, yaml]) => /^kind: RoutePolicy$/m.test(yaml ?? "")),
);

/** The spec of a recipe's RoutePolicy, and its other objects, moved to this namespace. */
export function readRecipe(heading: string, namespace: string, replacements: Record<string, string> = {}) {
  let yaml = recipes.get(heading);
  if (!yaml) throw new Error(`the manual has no recipe under the heading "${heading}"`);
  for (const [text, replacement] of Object.entries(replacements)) {
    if (!yaml.includes(text)) throw new Error(`the recipe "${heading}" does not contain "${text}"`);
    yaml = yaml.replaceAll(text, () => replacement);
  }
  const objects: KubeObject[] = parseAllDocuments(yaml).map((document) => document.toJS());
  const { targetRefs: _, ...spec } = objects.find(({ kind }) => kind === "RoutePolicy").spec;
  const others = objects
    .filter(({ kind }) => kind !== "RoutePolicy")
    .map((object) => ({ ...object, metadata: { ...object.metadata, namespace } }));
  return { spec, others };
}
