/* One team's burst or large object holds up neither another team's traffic nor its status. */
import { afterEach, beforeAll, expect, test } from "vitest";
import { BROKEN, statusesAhead } from "../bench/fairness/burst.ts";
import { largeObjects } from "../bench/fairness/large-objects.ts";
import { EDGE, Neighbours } from "../bench/fairness/neighbours.ts";
import { gateway } from "../cluster/gateway-objects.ts";
import { useCluster } from "../support/stage.ts";

const cluster = useCluster();

beforeAll(async () => {
  await cluster.installGatewayApi("standard");
  await cluster.backend("other/app");
  await cluster.api.apply(gateway(EDGE));
});

afterEach(() => cluster.stopFleet());

test("of a burst of 500 broken objects, few have their status written ahead of another team's, and all get their Event", async () => {
  const neighbours = new Neighbours(cluster, "broken");
  await neighbours.start();
  expect(await statusesAhead(neighbours, Object.keys(BROKEN))).toBeLessThan(40);
  const withEvents = async () =>
    new Set(
      (await cluster.api.list("/api/v1/namespaces/broken/events")).map((event) => event.involvedObject.name),
    ).size;
  await expect.poll(withEvents, { interval: 1000 }).toBe(500);
});

test("another team's edit serves before an earlier object with 12,000 routes, which then serves whole", async () => {
  const neighbours = new Neighbours(cluster, "large");
  await neighbours.start();
  const large = largeObjects("large", 0, cluster.ca.certificate)["12,000 routes"];
  const outcomes = () =>
    Promise.all([0, 11_999].map((n) => neighbours.envoy.outcome(`http://routes.test/0/${n}/`)));
  await neighbours.create([large]);
  await neighbours.timeOtherEdit();
  expect(await outcomes()).toEqual([404, 404]);
  await neighbours.untilReady(large);
  expect(await outcomes()).toEqual(["app", "app"]);
});
