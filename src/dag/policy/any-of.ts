/* Access controls of which one is enough. Only ingress-nginx's `satisfy: any` asks for this. */
import type { AnyOf } from "../../model/index.ts";
import { basicAuth } from "./basic-auth.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { forwardAuth } from "./forward-auth.ts";
import { ipFilter } from "./ip-filter.ts";
import { clientRequirement } from "./layer.ts";

export const anyOf: PolicyDescriptor<AnyOf> = {
  name: "one of several access controls",
  fields: [],
  controlsAccess: true,
  requirements: ({ addresses, password, server }) => [
    clientRequirement(anyOf.name, [
      addresses,
      password?.secret,
      server && forwardAuth.requirements?.([server]),
    ]),
  ],
  pausingFilters: ({ password, server }) => [password, server].filter(Boolean).length,
  // Some clients pass without the server, but the route is not whole without it.
  upstreams: ({ server }) => (server ? [{ upstream: server.upstream, isRequired: true }] : []),
  describe({ addresses, password, server }) {
    const each = [
      addresses && ipFilter.describe(addresses),
      password && basicAuth.describe([password]),
      server && forwardAuth.describe([server]),
    ];
    return `one of these is enough: ${each.flatMap((text) => text?.replace(/, or 40\d$/, "") ?? []).join("; ")}`;
  },
};
