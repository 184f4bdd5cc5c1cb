/* A listener's status has no field for its port or protocol, so the message of Accepted records them. */
import { fieldsOf, itemsOf, textOf } from "../lenient.ts";
import { objectKey } from "../meta.ts";
import { GATEWAY_GROUP } from "../resources.ts";
import { type ListenerSetSpec, listenerSetSpec } from "./gateway.ts";
import { readSpecified, type Specified } from "./specified.ts";

export interface PortUse {
  readonly port: number;
  readonly protocol: string | undefined;
}

export interface ListenerSet extends Specified<ListenerSetSpec> {
  /** What its status shows as accepted, whatever its spec has asked for since. */
  readonly acceptedPorts: readonly PortUse[];
}

export function acceptedPortMessage({ port, protocol }: PortUse): string {
  return `The listener has port ${port} for ${protocol}`;
}

export function readListenerSetObject(raw: unknown): ListenerSet {
  const acceptedPorts = itemsOf(fieldsOf(fieldsOf(raw).status).listeners)
    .flatMap((listener) => itemsOf(fieldsOf(listener).conditions))
    .flatMap((condition) => {
      const [, port, protocol] =
        /^The listener has port (\d+) for (\w+)/.exec(textOf(fieldsOf(condition).message) ?? "") ?? [];
      return port ? [{ port: Number(port), protocol }] : [];
    });
  return { acceptedPorts, ...readSpecified(listenerSetSpec, raw) };
}

/** The `namespace/name` of the Gateway that a ListenerSet asks to join. */
export function parentOfSet({
  metadata,
  spec: { parentRef },
}: Specified<ListenerSetSpec>): string | undefined {
  const isGateway = parentRef.group === GATEWAY_GROUP && parentRef.kind === "Gateway";
  return isGateway ? objectKey(parentRef.namespace ?? metadata.namespace, parentRef.name) : undefined;
}
