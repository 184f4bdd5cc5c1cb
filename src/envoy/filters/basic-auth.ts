import { type BasicAuth, namespaceOfId, type ObjectId, type PasswordCheck } from "../../model/index.ts";
import { type AnyMessage, any, duration } from "../../proto/index.ts";
import { SIDECAR_CLUSTER } from "../bootstrap.ts";
import { grpcService } from "../common.ts";
import type { EnvoyRoute, Filter } from "./filter.ts";
import { removingHeaders } from "./header-spellings.ts";

/** Longer than a namespace's full queue takes in the sidecar. */
const TIMEOUT = 30_000;

export const basicAuth: Filter<"basicAuth"> = {
  policy: "basicAuth",
  routeFilters: ({ basicAuth: checks }) =>
    checks && [
      ...removingHeaders(checks.flatMap(({ userHeader }) => userHeader ?? [])),
      ...checks.map((check, index) => (check.needsSidecar ? askSidecar(index) : ownCheck(check))),
      // A Gateway's passwords must not reach a team's script, authorization server or backend.
      ...removingHeaders(["authorization"]),
    ],
  routeFields({ basicAuth: checks }, { route }) {
    if (!route || !checks?.some(({ needsSidecar }) => needsSidecar)) return undefined;
    const forIt = [...checks.entries()].filter(([, { needsSidecar }]) => needsSidecar);
    return sidecarMetadata(forIt, route.member.object);
  },
  unsupported: (checks, { hasSidecar }) =>
    hasSidecar || !checks.some(({ needsSidecar }) => needsSidecar)
      ? undefined
      : {
          reason:
            "basic auth with a realm, bcrypt or apr1 needs `bulkhead envoy sidecar` beside Envoy, and a bootstrap that names it",
        },
};

function ownCheck({ users, realm, userHeader }: BasicAuth): AnyMessage {
  return any("envoy.extensions.filters.http.basic_auth.v3.BasicAuth", {
    users: { inline_string: users },
    forward_username_header: userHeader,
    realm,
  });
}

/** Tells a route's checks apart. */
type CheckId = number | string;

function metadataKey(id: CheckId): string {
  return `bulkhead.basic_auth.${id}`;
}

export function sidecarMetadata(
  checks: readonly (readonly [CheckId, BasicAuth])[],
  object: ObjectId,
): EnvoyRoute {
  const entries = checks.map(([id, check]) => [metadataKey(id), forSidecar(check, object)]);
  return { metadata: { typed_filter_metadata: Object.fromEntries(entries) } };
}

export function askSidecar(id: CheckId): AnyMessage {
  return any("envoy.extensions.filters.http.ext_authz.v3.ExtAuthz", {
    grpc_service: { ...grpcService(SIDECAR_CLUSTER), timeout: duration(TIMEOUT) },
    transport_api_version: "V3",
    status_on_error: { code: "ServiceUnavailable" },
    allowed_headers: { patterns: [{ exact: "authorization" }] },
    route_typed_metadata_context_namespaces: [metadataKey(id)],
  });
}

/** The message is only a container. Envoy knows its `context_extensions` as sensitive, and leaves them out of a config dump. */
function forSidecar({ users, realm, userHeader = "" }: BasicAuth, object: ObjectId): AnyMessage {
  const check: PasswordCheck = { users, realm, userHeader, namespace: namespaceOfId(object), object };
  return any("envoy.extensions.filters.http.ext_authz.v3.CheckSettings", { context_extensions: check });
}
