/* Finds the routes of a host that may overlap one of them, by path and by exact header and query values, without scanning them all. */
import { Memo, NO_INPUTS } from "../../incremental/index.ts";
import { compareText, type Match, type Route, type ValueMatch } from "../../model/index.ts";
import { keysStartingWith, literalPrefix } from "./paths.ts";

/** A request passes it with only one value. */
function isExactTest({ kind, invert, ignoreCase }: ValueMatch): boolean {
  return kind === "exact" && !invert && !ignoreCase;
}

/** Two different exact values never both match: if a header is sent twice, Envoy matches the joined value. */
export function areDisjoint(some: readonly ValueMatch[], others: readonly ValueMatch[]): boolean {
  return some.some(
    (a) => isExactTest(a) && others.some((b) => isExactTest(b) && a.name === b.name && a.value !== b.value),
  );
}

/** The exact tests of a match. A header's name and a query parameter's are told apart by their first letter. */
interface ExactTests {
  readonly byName: ReadonlyMap<string, string>;
  readonly names: readonly string[];
  /** `names`, and their values, each as one text. */
  readonly namesKey: string;
  readonly valuesKey: string;
}

/** The positions of the routes with one prefix that test the same names. */
interface Group {
  readonly names: readonly string[];
  readonly all: number[];
  readonly byValues: Map<string, number[]>;
}

const NO_TESTS = exactTestsOf({ headers: [], query: [] });
const knownTests = new Memo<Match, ExactTests>();

function exactTestsOf({ headers, query }: Pick<Match, "headers" | "query">): ExactTests {
  const byName = new Map([
    ...headers.filter(isExactTest).map(({ name, value }) => [`h${name}`, value] as const),
    ...query.filter(isExactTest).map(({ name, value }) => [`q${name}`, value] as const),
  ]);
  const names = [...byName.keys()];
  return { byName, names, namesKey: JSON.stringify(names), valuesKey: JSON.stringify([...byName.values()]) };
}

export class MatchIndex {
  private readonly tests: readonly ExactTests[];
  /** By literal prefix in lower case, since some regexes ignore case. Then by `namesKey`. */
  private readonly groups = new Map<string, Map<string, Group>>();
  private readonly lengths = new Set<number>();
  private sortedPrefixes: string[] | undefined;

  constructor(private readonly ranked: readonly Route[]) {
    const recall = knownTests.over(ranked.length);
    this.tests = ranked.map(({ match }) =>
      match.headers.length + match.query.length === 0
        ? NO_TESTS
        : recall(match, NO_INPUTS, () => exactTestsOf(match)),
    );
    for (const [position, { match }] of ranked.entries())
      this.add(position, literalPrefix(match).toLowerCase(), this.tests[position] ?? NO_TESTS);
  }

  /** In their order, the later routes that may overlap the one at this position. Some of them may not. */
  after(position: number): Route[] {
    const [route, tests = NO_TESTS] = [this.ranked[position], this.tests[position]];
    const found: number[] = [];
    for (const prefix of route ? this.prefixesAround(route) : [])
      for (const group of this.groups.get(prefix)?.values() ?? [])
        for (const other of compatible(group, tests)) if (other > position) found.push(other);
    return found.sort((a, b) => a - b).map((other) => this.ranked[other] as Route);
  }

  private prefixesAround({ match, precedence }: Route): string[] {
    const prefix = literalPrefix(match).toLowerCase();
    const shorter: string[] = [];
    for (const length of this.lengths) if (length < prefix.length) shorter.push(prefix.slice(0, length));
    // Only these rank ahead of longer prefixes.
    if (match.path.kind !== "regex" && !precedence?.grpcMethod) return [...shorter, prefix];
    this.sortedPrefixes ??= [...this.groups.keys()].sort(compareText);
    return [...shorter, ...keysStartingWith(prefix, this.sortedPrefixes)];
  }

  private add(position: number, prefix: string, { names, namesKey, valuesKey }: ExactTests): void {
    const groups = this.groups.get(prefix) ?? new Map<string, Group>();
    const group: Group = groups.get(namesKey) ?? { names, all: [], byValues: new Map() };
    const same = group.byValues.get(valuesKey) ?? [];
    same.push(position);
    group.all.push(position);
    group.byValues.set(valuesKey, same);
    this.groups.set(prefix, groups.set(namesKey, group));
    this.lengths.add(prefix.length);
  }
}

function compatible({ names, all, byValues }: Group, tests: ExactTests): readonly number[] {
  if (all.length === 1 || !names.every((name) => tests.byName.has(name))) return all;
  const key =
    names.length === tests.names.length
      ? tests.valuesKey
      : JSON.stringify(names.map((name) => tests.byName.get(name)));
  return byValues.get(key) ?? [];
}
