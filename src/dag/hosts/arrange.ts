import { type Route, rankRoutes } from "../../model/index.ts";
import { compareAge } from "./age.ts";
import { preventBypasses } from "./bypass.ts";
import { joinCanaries } from "./canaries.ts";
import { dropShadowed } from "./conflicts.ts";

/** Ranks one host's routes, and resolves bypasses, canaries and conflicts. Equal routes keep the given order. */
export function arrangeRoutes(
  routes: readonly Route[],
  hasHttps: boolean,
  hasEndpoints: (key: string) => boolean,
): Route[] {
  if (!routes.some(({ member }) => member.attachment)) return dropShadowed(rankRoutes(routes));
  const ranked = rankRoutes(routes, (a, b) => compareAge(a.member, b.member));
  return dropShadowed(joinCanaries(preventBypasses(ranked, hasHttps), hasEndpoints));
}
