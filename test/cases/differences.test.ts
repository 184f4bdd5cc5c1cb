/* What `npm run compare:commit` calls a difference. */
import { expect, test } from "vitest";
import { encode } from "../../src/proto/index.ts";
import { differences } from "../unchanged/differences.ts";

function withRoute(route: object) {
  const table = encode("envoy.config.route.v3.RouteConfiguration", { virtual_hosts: [{ routes: [route] }] });
  return { resources: { "default routes:table": table.toString("base64") } };
}

const withMetadata = (fields: object) => withRoute({ metadata: { filter_metadata: { log: { fields } } } });
const withMessage = (message: string) => ({ resources: {}, objects: { one: { message } } });
const kindsOf = (before, after) => differences(before, after).map(({ isWording }) => isWording);

test("a changed listener, and a changed or lost filter of a route, are differences", () => {
  const withFilter = (byte: number) =>
    withRoute({ typed_per_filter_config: { rbac: { value: Buffer.of(byte) } } });
  expect(kindsOf(withFilter(1), withFilter(1))).toEqual([]);
  expect(kindsOf(withFilter(1), withFilter(2))).toEqual([false]);
  expect(kindsOf(withFilter(1), withRoute({}))).toEqual([false]);
  expect(
    kindsOf({ resources: { "default listener:l": "AA" } }, { resources: { "default listener:l": "AQ" } }),
  ).toEqual([false]);
});

test("a route may gain metadata, and may not lose any", () => {
  const [a, b] = [{ stringValue: "a" }, { stringValue: "b" }];
  expect(kindsOf(withMetadata({ a }), withMetadata({ a, b }))).toEqual([]);
  expect(kindsOf(withMetadata({ a, b }), withMetadata({ a }))).toEqual([false]);
});

test("a message may be reworded, and may not move to another field", () => {
  expect(kindsOf(withMessage("spec.routes[0]: old"), withMessage("spec.routes[0]: new"))).toEqual([true]);
  expect(kindsOf(withMessage("spec.routes[0]: old"), withMessage("spec.routes[1]: old"))).toEqual([false]);
});
