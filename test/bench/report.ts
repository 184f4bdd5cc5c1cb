import type { Figures } from "./measure.ts";

export interface Result {
  readonly name: string;
  readonly ours: Figures;
  readonly theirs?: Figures;
}

/** The figures that the chart shows. */
const CHARTED = /^(new app serves|edit serves|controller peak,|Envoy CPU per request)/;

const rounded = (value: number): number => Number(value.toPrecision(3));

export function print({ name, ours, theirs = {} }: Result): void {
  const rowOf = (value: number, other: number | undefined) => ({
    Bulkhead: rounded(value),
    ...(other !== undefined && {
      Contour: rounded(other),
      "times better": value ? rounded(other / value) : "",
    }),
  });
  console.log(`${name}, after ${(performance.now() / 60_000).toFixed(1)} minutes`);
  console.table(
    Object.fromEntries(Object.entries(ours).map(([figure, value]) => [figure, rowOf(value, theirs[figure])])),
  );
}

export function ratiosOf({ name, ours, theirs = {} }: Result): [string, number][] {
  return Object.keys(ours)
    .filter((figure) => CHARTED.test(figure) && theirs[figure])
    .map((figure) => [`${name}: ${figure.replace(/, \S+$/, "")}`, theirs[figure] / ours[figure]]);
}
