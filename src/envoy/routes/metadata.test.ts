import { expect, test } from "vitest";
import { defaultSettings } from "../../config/index.ts";
import { error } from "../../model/index.ts";
import { isRedirectTarget, objectOfRoute, routeIdentity } from "./metadata.ts";

const at = ["spec", "routes", 1];
const healthy = { member: { object: "HTTPProxy/shop/cart" }, at, verdict: "serving", problems: [] };
const held = { ...healthy, verdict: "held", problems: [error("RouteError/TimeoutPolicyNotValid", at, "")] };

test.for([
  ["the default text", {}],
  ["a text format with the route's name", { accessLogFormat: "%ROUTE_NAME%\n" }],
  [
    "JSON with the route and the reason",
    { logsJson: true, accessLogFields: ["bulkhead_route", "bulkhead_reason"] },
  ],
])("with %s, only a broken route or a redirect's target pays for metadata", ([, log]) => {
  const settings = { ...defaultSettings.envoy, ...log };
  const routes = [
    routeIdentity(healthy, {}, settings),
    routeIdentity(healthy, { fails: true }, settings),
    routeIdentity(held, { fails: true }, settings),
    routeIdentity(healthy, { targetName: "redirect/shop" }, settings),
  ];
  expect(routes.map(({ metadata }) => metadata !== undefined)).toEqual([false, false, true, true]);
  expect(routes.map(isRedirectTarget)).toEqual([false, false, false, true]);
  expect(new Set(routes.map(objectOfRoute))).toEqual(new Set(["HTTPProxy/shop/cart"]));
});
