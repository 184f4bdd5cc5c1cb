import { Sorter } from "../../incremental/index.ts";
import { compareRoutes, type Route } from "../../model/index.ts";
import { compareAge } from "./age.ts";
import { preventBypasses } from "./bypass.ts";
import { joinCanaries } from "./canaries.ts";
import { dropShadowed } from "./conflicts.ts";

const byRank = new Sorter(compareRoutes);
const byRankAndAge = new Sorter<Route>((a, b) => compareRoutes(a, b) || compareAge(a.member, b.member));

/** As `rankRoutes`, and quicker for a host's routes after an edit. */
export function rankAgain(routes: readonly Route[]): readonly Route[] {
  return byRank.sorted(routes);
}

/** Ranks one host's routes, and resolves bypasses, canaries and conflicts. Equal routes keep the given order. */
export function arrangeRoutes(
  routes: readonly Route[],
  hasHttps: boolean,
  hasEndpoints: (key: string) => boolean,
): readonly Route[] {
  if (!routes.some(({ member }) => member.attachment)) return dropShadowed(rankAgain(routes));
  const ranked = byRankAndAge.sorted(routes);
  return dropShadowed(joinCanaries(preventBypasses(ranked, hasHttps), hasEndpoints));
}
