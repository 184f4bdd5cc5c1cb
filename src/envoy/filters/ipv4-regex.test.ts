import fc from "fast-check";
import { expect, test } from "vitest";
import { ipv4Regexes } from "./ipv4-regex.ts";

const matcherOf = (ranges) => {
  const regexes = ipv4Regexes(ranges).map((regex) => new RegExp(`^(?:${regex})$`));
  return (address) => regexes.some((regex) => regex.test(address));
};

test("a range's regex matches the addresses in it, and no other that differs in one octet", () => {
  fc.assert(
    fc.property(fc.ipV4(), fc.integer({ min: 0, max: 32 }), (address, length) => {
      const networkOf = (one) =>
        Math.floor(one.split(".").reduce((sum, octet) => sum * 256 + Number(octet), 0) / 2 ** (32 - length));
      const network = networkOf(address);
      const matches = matcherOf([{ address, length }]);
      const near = [0, 1, 2, 3].flatMap((place) =>
        Array.from({ length: 256 }, (_, octet) => address.split(".").with(place, `${octet}`).join(".")),
      );
      expect(near.filter((one) => matches(one) !== (networkOf(one) === network))).toEqual([]);
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("every range of a long list is matched, and no IPv6 address is", () => {
  const ranges = Array.from({ length: 250 }, (_, n) => ({ address: `10.${n}.0.0`, length: 16 }));
  expect(ranges.map(({ address }) => address).every(matcherOf(ranges))).toBe(true);
  expect(matcherOf(ranges)("10.250.0.0")).toBe(false);
  expect(matcherOf([{ address: "0.0.0.0", length: 0 }])("::1")).toBe(false);
});
