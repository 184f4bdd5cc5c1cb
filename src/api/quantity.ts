const UNITS = new Map([
  ["", 1],
  ["m", 1e-3],
  ...["k", "M", "G", "T", "P"].map((unit, index) => [unit, 1000 ** (index + 1)] as const),
  ...["Ki", "Mi", "Gi", "Ti", "Pi"].map((unit, index) => [unit, 1024 ** (index + 1)] as const),
]);

/** Reads a Kubernetes quantity, such as 500m or 1Gi. Returns NaN for anything else. Helm prints large numbers as 1e+09. */
export function parseQuantity(quantity: string | number | undefined): number {
  const [, digits, unit = ""] =
    /^(\d{1,18}(?:\.\d{1,9})?(?:e(?:\d|\+[01]\d)$)?)([A-Za-z]*)$/.exec(String(quantity)) ?? [];
  return Number(digits) * (UNITS.get(unit) ?? Number.NaN);
}
