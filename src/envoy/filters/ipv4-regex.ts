import type { CidrRange } from "../../model/index.ts";

/** Keeps each regex far below Envoy's limit on its size. */
const RANGES_PER_REGEX = 100;

/** Regexes that together match the text of exactly those IPv4 addresses that are in these ranges. */
export function ipv4Regexes(ranges: readonly Pick<CidrRange, "address" | "length">[]): string[] {
  return Array.from({ length: Math.ceil(ranges.length / RANGES_PER_REGEX) }, (_, index) =>
    ranges
      .slice(index * RANGES_PER_REGEX, (index + 1) * RANGES_PER_REGEX)
      .map(({ address, length }) =>
        address
          .split(".")
          .map((octet, place) => octetRegex(Number(octet), length - 8 * place))
          .join("\\."),
      )
      .join("|"),
  );
}

/** Matches the numbers whose first `bits` bits are this octet's. */
function octetRegex(octet: number, bits: number): string {
  if (bits <= 0) return "\\d+";
  if (bits >= 8) return String(octet);
  const count = 2 ** (8 - bits);
  const first = octet - (octet % count);
  const last = first + count - 1;
  const decades = [];
  for (let tens = Math.floor(first / 10); tens * 10 <= last; tens++)
    decades.push(`${tens || ""}[${Math.max(first - tens * 10, 0)}-${Math.min(last - tens * 10, 9)}]`);
  return `(?:${decades.join("|")})`;
}
