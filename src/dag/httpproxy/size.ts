import type { HTTPProxySpec, MatchCondition } from "../../api/index.ts";
import { mapInSteps, type Steps } from "../../incremental/index.ts";
import type { Match } from "../../model/index.ts";
import {
  bytesOf,
  bytesOfSpellings,
  copiesOf,
  countInstructions,
  expandedSize,
  instructionsIn,
  type Size,
  sumOf,
} from "../hosts/size.ts";
import { partsCopiedToRoutes, regexesOfPolicies } from "../policy/index.ts";

export interface ProxySize {
  /** The size of the spec alone. */
  readonly own: Size;
  /** How many routes, includes and grants get a copy of all that the object inherits. */
  readonly nodes: number;
  /** How many of those have a path regex, which is compiled again with the inherited prefix. */
  readonly regexPaths: number;
  /** The bytes that a root adds to each route of its host. */
  readonly perRoute: number;
}

export const EMPTY_SIZE: ProxySize = {
  own: { bytes: 0, instructions: 0 },
  nodes: 1,
  regexPaths: 0,
  perRoute: 0,
};

function regexesIn({ regex, header, queryParameter }: MatchCondition): (string | undefined)[] {
  return [regex, header?.regex, queryParameter?.regex];
}

export function* sizeOf({
  virtualhost = {},
  routes = [],
  includes = [],
  allowChildren = [],
  tcpproxy,
}: HTTPProxySpec): Steps<ProxySize> {
  const nodes = [...routes, ...includes, ...allowChildren];
  const conditions = nodes.flatMap((node) => node.conditions ?? []);

  // A route's health check, cookies and Host are part of each of its backends.
  const ofRoutes = yield* mapInSteps(
    [...routes, tcpproxy ?? {}],
    ({ services = [], ...shared }) => bytesOf(services) + bytesOf(shared) * (services.length || 1),
  );
  const ofSpellings = yield* mapInSteps(routes, (route) =>
    sumOf([route, ...(route.services ?? [])], ({ requestHeadersPolicy }) =>
      bytesOfSpellings(requestHeadersPolicy),
    ),
  );
  return {
    own: {
      bytes:
        sumOf([...ofRoutes, ...ofSpellings], (bytes) => bytes) +
        bytesOf([virtualhost, includes, allowChildren]),
      instructions: yield* countInstructions([
        ...conditions.flatMap(regexesIn),
        ...regexesOfPolicies(virtualhost),
      ]),
    },
    nodes: nodes.length,
    regexPaths: conditions.filter(({ regex }) => regex).length,
    perRoute: bytesOf(partsCopiedToRoutes(virtualhost)),
  };
}

/** The size of an object under the inherited match, on a host whose root adds `perRoute` bytes to each route. */
export function sizeAt(
  { own, nodes, regexPaths }: ProxySize,
  { path, headers, query }: Match,
  perRoute: number,
  hostName: string | undefined,
): number {
  const tests = [...headers, ...query];
  const inherited = path.value.length + sumOf(tests, ({ name, value }) => name.length + value.length);
  const ofTests = instructionsIn(tests.map(({ kind, value }) => (kind === "regex" ? value : undefined)));
  const ofPaths = regexPaths && regexPaths * instructionsIn([path.value]);
  return expandedSize(
    {
      bytes: own.bytes + nodes * (inherited + perRoute),
      instructions: own.instructions + nodes * ofTests + ofPaths,
    },
    copiesOf(hostName),
  );
}
