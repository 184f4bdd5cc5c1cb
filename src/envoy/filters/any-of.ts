/*
 * Access controls of which one is enough. An RBAC filter that only observes says which applies to a request: its address
 * if that is listed, else a password if it has one, else the server. Each check runs unless another was chosen.
 */
import type { AnyOf, Scheme } from "../../model/index.ts";
import { type AnyMessage, any, encode, type Message } from "../../proto/index.ts";
import { askSidecar, basicAuth, sidecarMetadata } from "./basic-auth.ts";
import { withCertificateHeaders } from "./client-certificate.ts";
import { EXT_AUTHZ } from "./ext-auth.ts";
import type { Filter } from "./filter.ts";
import { extAuthz } from "./forward-auth.ts";
import { removingHeaders } from "./header-spellings.ts";
import { passingAll } from "./ip-filter.ts";

/** Envoy tries them in the order of their names. */
type Choice = "address" | "password" | "server";
type Principal = Message<"envoy.config.rbac.v3.Principal">;

const NAME = "any_of";

export const anyOf: Filter<"anyOf"> = {
  policy: "anyOf",
  routeFilters({ anyOf: controls, clientCertificate }, { scheme }) {
    if (!controls) return undefined;
    const { password, server } = controls;
    // A check that does not run removes nothing. The server may need the client's credentials, though.
    const reserved =
      server?.reservedHeaders.filter((name) => name !== "authorization" && name !== "cookie") ?? [];
    return [
      ...removingHeaders(reserved),
      chooser(controls, scheme),
      ...(server
        ? [unless(["address", "password"], extAuthz(withCertificateHeaders(server, clientCertificate)))]
        : []),
      ...(password
        ? [unless(["address", "server"], askSidecar(NAME)), ...removingHeaders(["authorization"])]
        : []),
    ];
  },
  routeFields: ({ anyOf: controls }, { route }) =>
    controls?.password && route && sidecarMetadata([[NAME, controls.password]], route.member.object),
  unsupported({ password }, envoy) {
    const { reason } = (password && basicAuth.unsupported?.([password], envoy)) ?? {};
    return reason ? { reason } : undefined;
  },
};

const HAS_PASSWORD: Principal = {
  header: { name: "authorization", string_match: { prefix: "basic ", ignore_case: true } },
};

function chooser({ addresses, password, server }: AnyOf, scheme: Scheme): AnyMessage {
  const principals: Partial<Record<Choice, Principal>> = {
    ...(addresses && { address: passingAll(addresses, scheme) }),
    ...(password && { password: server ? HAS_PASSWORD : { any: true } }),
    ...(server && { server: { any: true } }),
  };
  const policies = Object.entries(principals).map(([name, principal]) => [
    name,
    { permissions: [{ any: true }], principals: [principal] },
  ]);
  return any("envoy.extensions.filters.http.rbac.v3.RBAC", {
    shadow_rules: { action: "ALLOW", policies: Object.fromEntries(policies) },
    shadow_rules_stat_prefix: `${NAME}_`,
  });
}

/** Protobuf merges the condition into the encoded filter. With no choice at all, the check runs. */
function unless(others: readonly Choice[], { type_url, value }: AnyMessage): AnyMessage {
  const filter_enabled_metadata = {
    filter: "envoy.filters.http.rbac",
    path: [{ key: `${NAME}_shadow_effective_policy_id` }],
    value: { string_match: { safe_regex: { regex: others.join("|") } } },
    invert: true,
  };
  return { type_url, value: Buffer.concat([value, encode(EXT_AUTHZ, { filter_enabled_metadata })]) };
}
