/* How an object's status says that a RoutePolicy applies to it. That outlives a restart, and the right to read RoutePolicies. */
import { type Fields, fieldsOf, itemsOf, textOf } from "../lenient.ts";

/** The type of a condition. It is present, and True, only while some policy applies. */
export const POLICY_AFFECTED = "bulkhead.dev/RoutePolicyAffected";

/** In place of a listener's name. */
export const WHOLE_OBJECT = "";

/** The parts of an object whose status names a policy: `WHOLE_OBJECT`, or listeners. Undefined if there are none. */
export function readAffectedSections(raw: unknown, controllerName: string): string[] | undefined {
  const status = fieldsOf(fieldsOf(raw).status);
  const parents = itemsOf(status.parents)
    .map(fieldsOf)
    .filter((parent) => parent.controllerName === controllerName);
  if ([status, ...parents].some(namesPolicy)) return [WHOLE_OBJECT];
  const listeners = itemsOf(status.listeners).map(fieldsOf).filter(namesPolicy);
  return listeners.length > 0 ? listeners.map(({ name }) => textOf(name) ?? WHOLE_OBJECT) : undefined;
}

function namesPolicy({ conditions }: Fields): boolean {
  return itemsOf(conditions).some((condition) => fieldsOf(condition).type === POLICY_AFFECTED);
}
