import type { Websockets } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";

export const websockets: PolicyDescriptor<Websockets> = {
  name: "websockets",
  fields: ["enableWebsockets"],
  ...FORWARDING,
  read: ({ enableWebsockets }) => enableWebsockets || "off",
  combine,
  sharedInSplit: (value) => value !== "off" || undefined,
  describe: (value) => (value === "off" ? "" : "websockets are allowed"),
};

function combine(outer: Websockets, inner: Websockets): Websockets {
  return inner === "byDefault" ? outer : inner;
}
