import { type Family, noEffect, notServed } from "../family.ts";

export const observability: Family = {
  rows: {
    "enable-access-log": notServed(),
    "enable-opentelemetry": notServed(),
    "opentelemetry-trust-incoming-span": notServed(),
    "opentelemetry-operation-name": notServed(),
    "enable-rewrite-log": noEffect("`bulkhead explain` shows what a rewrite does."),
  },
};
