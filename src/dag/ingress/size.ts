/* What an Ingress's paths expand to. Those of a wildcard, and those with no host, are in every shard. */

import type { IngressPath } from "../../api/index.ts";
import type { Steps } from "../../incremental/index.ts";
import { ANY_HOST, isWildcard, type Policy, type Route } from "../../model/index.ts";
import {
  bytesOf,
  copiesOf,
  countInstructions,
  expandedSize,
  instructionsIn,
  MAX_SIZE,
  sumOf,
  TOO_LARGE,
} from "../hosts/size.ts";
import { isRegex, type WrittenPath } from "./paths.ts";

/** What an Ingress loses to the size limit. */
export interface Excess {
  holdsHost(host: string): boolean;
  faultOf(host: string, path: IngressPath): string | undefined;
}

export function* excessIn(paths: readonly WrittenPath[], policy: Policy): Steps<Excess> {
  const [losesRegexes, losesWildcards] = [
    yield* hasTooLargeRegexes(paths),
    hasTooManyWildcardPaths(paths, policy),
  ];
  const holdsHost = (host: string): boolean => losesWildcards && isWildcard(host);
  return {
    holdsHost,
    faultOf(host, path) {
      if (holdsHost(host))
        return `with the other paths that have a wildcard or no host, it ${TOO_LARGE}; name their hosts, or use fewer`;
      return losesRegexes && isRegex(path)
        ? `with the others of this Ingress, this regex ${TOO_LARGE}; use fewer or smaller ones`
        : undefined;
    },
  };
}

function* hasTooLargeRegexes(paths: readonly WrittenPath[]): Steps<boolean> {
  function* sizeOf(some: readonly WrittenPath[], copies: number): Steps<number> {
    const instructions = yield* countInstructions(
      some.map(([, , path]) => (isRegex(path) ? path.path : undefined)),
    );
    return expandedSize({ bytes: 0, instructions }, copies);
  }
  const onWildcards = paths.filter(([host]) => isWildcard(host));
  const onNames = paths.filter(([host]) => !isWildcard(host));
  return (yield* sizeOf(onWildcards, copiesOf(ANY_HOST))) + (yield* sizeOf(onNames, 1)) > MAX_SIZE;
}

/** The source ranges have a limit of their own. */
function hasTooManyWildcardPaths(paths: readonly WrittenPath[], { ipFilter: _, ...policy }: Policy): boolean {
  const ofPolicy = bytesOf(policy);
  return (
    sumOf(paths, ([host, , path]) => (isWildcard(host) ? (bytesOf(path) + ofPolicy) * copiesOf(host) : 0)) >
    MAX_SIZE
  );
}

/** For one copy of them. */
export function sizeOfRoutes(routes: readonly Route[]): number {
  const instructions = instructionsIn(
    routes.map(({ match: { path } }) => (path.kind === "regex" ? path.value : undefined)),
  );
  // All of an Ingress's routes have the same annotations.
  const policyBytes = bytesOf(routes[0]?.policy);
  const bytes = sumOf(routes, ({ match, action }) => bytesOf([match, action]) + policyBytes);
  return expandedSize({ bytes, instructions }, 1);
}
