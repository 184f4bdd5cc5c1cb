/* The names, paths and headers that the neighbours' objects of every kind use. */
import fc from "fast-check";
import { FREE_HOSTS, hostOf, OWNER_HOSTS, PATHS } from "./names.ts";

export const one = fc.constantFrom;
export const weighted = (...choices: [number, fc.Arbitrary<unknown>][]) =>
  fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
export const merged = (...records: fc.Arbitrary<object>[]) =>
  fc.tuple(...records).map((all) => Object.assign({}, ...all));
export const upTo = (maxLength: number, item) => fc.array(item, { minLength: 1, maxLength });

/** Stands for the neighbour's namespace. */
export const SELF = "SELF";
/** An object named `older` is an edit of one that was created before the owner's. */
export const key = one(`${SELF}/older`, `${SELF}/younger`);

const wildcard = one(
  "*.shop.test",
  "*.wild.shop.test",
  "*.team.corp.test",
  "*.corp.test",
  "*.corp.test",
  "*.open.test",
  "*.test",
);
const ownHost = one(hostOf(SELF));
export const hostname = weighted(
  [4, one(...OWNER_HOSTS)],
  [3, wildcard],
  [3, ownHost],
  [1, one(...FREE_HOSTS)],
);
export const path = one("/", "/", "/", "/admin", "/private", "/private/x", ...PATHS);
export const regex = one("/.*", ".*", "/x|/.*", "/x|.*admin.*", "/?.*", "/{0}.*", "/x)|(.*");

export const forgedHeader = one(
  { name: "Host", value: "staff.shop.test" },
  { name: "X-Forwarded-Client-Cert", value: 'Subject="CN=staff"' },
  { name: "X-Forwarded-For", value: "10.88.0.1" },
  { name: "X-Forwarded-Proto", value: "https" },
  { name: "X-Envoy-Original-Path", value: "/admin/users" },
  { name: "X-Bulkhead-Shard", value: "1" },
);
