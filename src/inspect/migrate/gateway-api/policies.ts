import type { Fields } from "../../../api/lenient.ts";
import { POLICY_KEYS, policies } from "../../../dag/policy/index.ts";
import type { Policy, PolicyKey, Scheme } from "../../../model/index.ts";
import { accessControlWriters } from "./access-controls.ts";
import { type Losses, setFields } from "./losses.ts";
import { trafficWriters } from "./traffic.ts";
import type { Writers } from "./writer.ts";

const writers: Writers = { ...accessControlWriters, ...trafficWriters };

/** The specs of the RoutePolicies that say the same. A policy with no writer is a loss, so a new one needs no code here to be safe. */
export function writePolicies(
  policy: Policy,
  place: { namespace: string; scheme: Scheme },
  losses: Losses,
): Fields[] {
  const specs: Fields[] = [];
  for (const key of POLICY_KEYS) {
    for (const [index, written] of writeOne(key, policy, place, losses).entries())
      specs[index] = { ...specs[index], ...written };
  }
  return specs.filter((spec) => setFields(spec).length > 0);
}

function writeOne<Key extends PolicyKey>(
  key: Key,
  policy: Policy,
  place: { namespace: string; scheme: Scheme },
  losses: Losses,
): readonly Fields[] {
  const value = policy[key];
  const writer: Writers[Key] = writers[key];
  const { name, controlsAccess } = policies[key];
  if (!value) return [];
  if (!writer) return losses.add(name, controlsAccess) ?? [];
  const lose = (part: string, closes = controlsAccess): undefined => losses.add(`${name}: ${part}`, closes);
  const loseUnread = (fields: object): void => {
    for (const field of setFields(fields)) lose(`its setting ${field}`);
  };
  return [writer(value, { ...place, lose, loseUnread, warn: (message) => losses.warn(message) })].flat();
}
