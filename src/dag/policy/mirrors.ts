import type { Mirror } from "../../model/index.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";

export const mirrors: PolicyDescriptor<readonly Mirror[]> = {
  name: "a mirror",
  fields: [],
  ...FORWARDING,
  upstreams: (all) => all.map(({ upstream }) => ({ upstream, isRequired: false })),
  describe: (all) => `requests are mirrored to ${all.map(({ upstream }) => upstream.service).join(", ")}`,
};
