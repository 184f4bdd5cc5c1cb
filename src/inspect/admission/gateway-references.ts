/* How one Gateway API object names another. */
import { GATEWAY_GROUP } from "../../api/index.ts";
import { dnsLabel, dnsName, port } from "./names.ts";
import { object, orEmpty, type Rule, type Schema, text, withDefault } from "./schema.ts";

export const group = orEmpty(dnsName);
export const kind = text(1, 63, "^[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?$", "a kind, such as Service");
export const name = text(1, 253);

export const localFields = { "group!": group, "kind!": kind, "name!": name };
export const localReference = object(localFields);
export const objectReference = object({ ...localFields, namespace: dnsLabel });

function usually(usualGroup: string, usualKind: string): Record<string, Schema> {
  return {
    group: withDefault(group, usualGroup),
    kind: withDefault(kind, usualKind),
    "name!": name,
    namespace: dnsLabel,
  };
}

export const gatewayFields = usually(GATEWAY_GROUP, "Gateway");
export const secretReference = object(usually("", "Secret"));

const serviceHasPort: Rule = (target) =>
  target.group === "" &&
  target.kind === "Service" &&
  target.port === undefined &&
  "names a Service, so it needs a port";

export function backendReference(more: Record<string, Schema> = {}): Schema {
  return object({ ...usually("", "Service"), port, ...more }, serviceHasPort);
}
