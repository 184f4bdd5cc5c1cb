import type { HTTPProxySpec, MatchCondition } from "../../api/index.ts";
import type { Match } from "../../model/index.ts";
import { bytesOf, copiesOf, expandedSize, instructionsIn, type Size, sumOf } from "../hosts/size.ts";
import { partsCopiedToRoutes, regexesOfPolicies } from "../policy/index.ts";

export interface Weight {
  /** Of the spec alone. */
  readonly own: Size;
  /** How many routes, includes and grants get a copy of all that the object inherits. */
  readonly nodes: number;
  /** Those of them whose regex is compiled again after the inherited prefix. */
  readonly regexPaths: number;
  /** What a root adds to each route of its host. */
  readonly perRoute: number;
}

export const WEIGHTLESS: Weight = {
  own: { bytes: 0, instructions: 0 },
  nodes: 1,
  regexPaths: 0,
  perRoute: 0,
};

function regexesIn({ regex, header, queryParameter }: MatchCondition): (string | undefined)[] {
  return [regex, header?.regex, queryParameter?.regex];
}

export function weigh({
  virtualhost = {},
  routes = [],
  includes = [],
  allowChildren = [],
  tcpproxy,
}: HTTPProxySpec): Weight {
  const nodes = [...routes, ...includes, ...allowChildren];
  const conditions = nodes.flatMap((node) => node.conditions ?? []);

  // A route's health check, cookies and Host are part of each of its backends.
  const ofRoutes = sumOf(
    [...routes, tcpproxy ?? {}],
    ({ services = [], ...shared }) => bytesOf(services) + bytesOf(shared) * (services.length || 1),
  );
  return {
    own: {
      bytes: ofRoutes + bytesOf([virtualhost, includes, allowChildren]),
      instructions: instructionsIn([...conditions.flatMap(regexesIn), ...regexesOfPolicies(virtualhost)]),
    },
    nodes: nodes.length,
    regexPaths: conditions.filter(({ regex }) => regex).length,
    perRoute: bytesOf(partsCopiedToRoutes(virtualhost)),
  };
}

/** Of an object at one place, on a host whose root adds `perRoute`. */
export function weightAt(
  { own, nodes, regexPaths }: Weight,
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
