import { expect, test } from "vitest";
import { parseDuration } from "./duration.ts";

test.for([
  ["0", 0],
  ["-0", 0],
  ["+0s", 0],
  ["1h2m3s4ms", 3_723_004],
  ["1s1s", 2000],
  ["1.5h", 5_400_000],
  [".5s", 500],
  ["5.s", 5000],
  ["0.29s", 290],
  ["-2m", -120_000],
  ["1500us", 1.5],
  ["1\u00b5s", 0.001],
  ["1\u03bcs", 0.001],
  ["1ns", 0.000001],
  ["0.9ns", 0],
  ["0000000000000000000000001s", 1000],
  ["0.100000000000000000000000009s", 100],
  ["2562047h", 9_223_369_200_000],
] as const)("%s is %s ms", ([text, milliseconds]) => {
  expect(parseDuration(text)).toBe(milliseconds);
});

test.for([
  "",
  "-",
  "1",
  "00",
  "s",
  ".s",
  "1d",
  "1S",
  " 1s",
  "1s ",
  "1s2",
  "1..5s",
  "--1s",
  "1s-1s",
  "1valueOf",
])("%j is not a duration", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test("the range is that of 64-bit nanoseconds", () => {
  expect(parseDuration("9223372036854775807ns")).toBeCloseTo(9_223_372_036_854.775, 2);
  expect(parseDuration("9223372036854775808ns")).toBeUndefined();
  expect(parseDuration("-9223372036854775808ns")).toBeCloseTo(-9_223_372_036_854.775, 2);
  expect(parseDuration("-9223372036854775809ns")).toBeUndefined();
  expect(parseDuration("2562047h1h")).toBeUndefined();
});

test("text that would make a pattern backtrack is read to its end", () => {
  expect(parseDuration("1ms".repeat(100_000))).toBe(100_000);
  expect(parseDuration(`${"1ms".repeat(100_000)}!`)).toBeUndefined();
  expect(parseDuration(`${"1".repeat(300_000)}.${"1".repeat(300_000)}`)).toBeUndefined();
  expect(parseDuration(`${"9".repeat(300_000)}s`)).toBeUndefined();
});
