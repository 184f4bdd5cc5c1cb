/* Envoy's ext_authz service, for basic auth. */
import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import type { MessageTypeDefinition, ServiceDefinition } from "@grpc/proto-loader";
import type { PasswordCheck } from "../model/passwords.ts";
import { loadProtos } from "../proto/load.ts";
import type { Message } from "../proto/messages.ts";
import type { PasswordChecker, Verdict } from "./checker.ts";
import { type Attempt, readAttempt } from "./credentials.ts";
import { unaryServer } from "./unary-calls.ts";

/** gRPC's status codes. */
const [OK, PERMISSION_DENIED] = [0, 7];
const SETTINGS = "envoy.extensions.filters.http.ext_authz.v3.CheckSettings";
type CheckRequest = Message<"envoy.service.auth.v3.CheckRequest">;
type CheckResponse = Message<"envoy.service.auth.v3.CheckResponse">;
type HeaderOption = Message<"envoy.config.core.v3.HeaderValueOption">;

// All of protos/ would take several times the memory.
const protos = loadProtos([
  "envoy/service/auth/v3/external_auth.proto",
  "envoy/extensions/filters/http/ext_authz/v3/ext_authz.proto",
]);
const service = protos["envoy.service.auth.v3.Authorization"] as ServiceDefinition;
const settings = protos[SETTINGS] as MessageTypeDefinition<object, Message<typeof SETTINGS>>;

/** All that is kept of a request while it waits. */
interface Query extends Pick<PasswordCheck, "realm" | "userHeader"> {
  readonly attempt: Attempt | undefined;
}

export async function serveChecks(socket: string, checker: PasswordChecker): Promise<void> {
  const { Check: method } = service;
  if (!method) throw new Error("protos/ has no method Check");
  const answer = async (query: Query): Promise<Buffer> =>
    method.responseSerialize(
      responseTo(query, query.attempt ? await checker.check(query.attempt) : "denied"),
    );
  const server = unaryServer(async (request) => answer(readQuery(method.requestDeserialize(request))));
  rmSync(socket, { force: true });
  await once(server.listen(resolve(socket)), "listening");
  // Envoy may run as another user of the Pod's group.
  chmodSync(socket, 0o660);
}

/** Throws if the route sent no users, and Envoy then answers 503. */
function readQuery({ attributes }: CheckRequest): Query {
  const [metadata] = Object.values(attributes?.route_metadata_context?.typed_filter_metadata ?? {});
  const { value } = metadata as { value: Buffer };
  const check = settings.deserialize(value).context_extensions as PasswordCheck;
  const attempt = readAttempt(attributes?.request?.http?.headers?.authorization ?? "", check);
  return { attempt, realm: check.realm, userHeader: check.userHeader };
}

function responseTo({ attempt, realm, userHeader }: Query, verdict: Verdict): CheckResponse {
  if (verdict === "allowed" && attempt) {
    const headers = userHeader ? [header(userHeader, attempt.user)] : [];
    return { status: { code: OK }, ok_response: { headers } };
  }
  const denied_response: CheckResponse["denied_response"] =
    verdict === "overloaded"
      ? {
          status: { code: "ServiceUnavailable" },
          headers: [header("retry-after", "5")],
          body: "Too many passwords are waiting to be checked.\n",
        }
      : {
          status: { code: "Unauthorized" },
          headers: [header("www-authenticate", `Basic realm="${realm.replace(/["\\]/g, "\\$&")}"`)],
          body: "A user name and password are required.\n",
        };
  return { status: { code: PERMISSION_DENIED }, denied_response };
}

/** It replaces any header of that name. */
function header(key: string, value: string): HeaderOption {
  return { header: { key, value }, append_action: "OVERWRITE_IF_EXISTS_OR_ADD" };
}
