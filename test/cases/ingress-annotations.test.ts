import { expect, test } from "vitest";
import { Findings } from "../../src/dag/findings.ts";
import { readAnnotations } from "../../src/dag/ingress/annotations.ts";
import type { Parser } from "../../src/dag/ingress/parser.ts";
import { isError } from "../../src/model/index.ts";

function readBroken(controlsAccess: boolean) {
  const findings = new Findings(["metadata", "annotations"]);
  const parse: Parser = (_annotations, _context, own) => {
    own.at("example.com/broken").error("IngressError/IgnoredAnnotation", "cannot be read");
    return { policy: { websockets: true as const } };
  };
  const options = readAnnotations({}, {} as never, findings, [{ names: [], controlsAccess, parse }]);
  return { ...options, errors: findings.problems.map(isError) };
}

test("an error in an annotation that controls access makes the Ingress invalid", () => {
  const { invalid, errors } = readBroken(true);
  expect(invalid?.message).toMatch(/answers 503 while .*example.com\/broken/);
  expect(errors).toEqual([true]);
});

test("any other unreadable annotation is left out with a warning", () => {
  const { invalid, policy, errors } = readBroken(false);
  expect(invalid).toBeUndefined();
  expect(policy).toEqual({});
  expect(errors).toEqual([false]);
});
