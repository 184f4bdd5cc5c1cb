import fc from "fast-check";
import { expect, test } from "vitest";
import { Offline } from "../support/offline.ts";
import {
  childOf,
  conditions,
  everyRequest,
  falls,
  keyAmong,
  PROXIES,
  prefix,
  proxyWith,
  supportIn,
  tree,
} from "../support/worlds.ts";

const everyone = [{ namespaces: ["*"] }];
const parents = fc.oneof(fc.constantFrom("a/root", "b/root"), keyAmong(PROXIES, ["a", "b", "c"]));

/** Children in the roots' own namespaces, for namespace c to conflict with. */
const neighbours = fc.tuple(
  ...["a", "b"].map((home) =>
    proxyWith(fc.constant(`${home}/neighbour`), childOf(fc.constant(`${home}/root`))),
  ),
);

/** Any objects in namespace c except roots, which claim a host instead of attaching. */
const foreignObjects = fc.array(
  proxyWith(keyAmong(PROXIES, ["c"]), childOf(parents), { allowChildren: fc.constant(everyone) }),
  { minLength: 1, maxLength: 4 },
);

function changedBy(world, objects) {
  const controller = new Offline([...world, ...supportIn("c")]);
  const before = everyRequest.map((request) => controller.answer(request));
  const sent = controller.apply(...objects);
  return {
    sent,
    requests: everyRequest.filter((request, index) => controller.answer(request) !== before[index]),
  };
}

test("whatever a namespace without a grant applies, nothing that Envoy gets changes", () => {
  fc.assert(
    fc.property(tree, neighbours, foreignObjects, ({ proxies, support }, others, objects) => {
      expect(changedBy([...proxies, ...support, ...others], objects)).toEqual({ sent: [], requests: [] });
    }),
    { seed: 20_240_603, numRuns: 60 },
  );
});

test("whatever a namespace with a grant applies, no answer outside the grant changes", () => {
  let changed = 0;
  fc.assert(
    fc.property(
      tree,
      neighbours,
      foreignObjects,
      conditions(prefix),
      ({ proxies: [first, ...rest], support }, others, objects, granted) => {
        const allowChildren = [{ namespaces: ["a"] }, { namespaces: ["c"], conditions: granted }];
        const root = { ...first, spec: { ...first.spec, allowChildren } };
        const grantMatch = {
          path: { kind: "prefix", value: granted.at(-1).prefix },
          headers: granted.slice(0, -1).map(({ header }) => ({
            name: header.name,
            kind: header.present ? "present" : "exact",
            value: header.exact,
          })),
        };
        const { requests } = changedBy([root, ...rest, ...support, ...others], objects);
        changed += requests.length;
        expect(
          requests.filter(
            (request) => request.host !== root.spec.virtualhost.fqdn || !falls(request, grantMatch),
          ),
        ).toEqual([]);
      },
    ),
    { seed: 20_240_604, numRuns: 250 },
  );
  expect(changed).toBeGreaterThan(500);
});
