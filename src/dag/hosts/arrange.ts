import type { Route } from "../../model/index.ts";
import { compareAge } from "./age.ts";
import { preventBypasses } from "./bypass.ts";
import { joinCanaries } from "./canaries.ts";
import { dropShadowed } from "./conflicts.ts";
import { rerank } from "./rerank.ts";

function olderFirst(a: Route, b: Route): number {
  return compareAge(a.member, b.member);
}

/** Ranks one host's routes, and resolves bypasses, canaries and conflicts. Equal routes keep the given order. */
export function arrangeRoutes(
  routes: readonly Route[],
  hasHttps: boolean,
  hasEndpoints: (key: string) => boolean,
): readonly Route[] {
  if (!routes.some(({ member }) => member.attachment)) return dropShadowed(rerank(routes));
  const ranked = rerank(routes, olderFirst);
  return dropShadowed(joinCanaries(preventBypasses(ranked, hasHttps), hasEndpoints));
}
