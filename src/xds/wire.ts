import type { ServerDuplexStream } from "@grpc/grpc-js";
import { fleetNamedIn, fleetOfUri } from "../pki/names.ts";
import { type Message, typeUrl } from "../proto/index.ts";
import {
  INTERNAL_LISTENERS_KEY,
  type Resource,
  type ResourceType,
  resourceMessages,
  SIDECAR_KEY,
} from "../proto/resource.ts";
import { redactNack } from "./redact.ts";
import type { SubscriptionRequest } from "./subscription.ts";
import { type Peer, UNKNOWN_VERSION } from "./view.ts";

export type DeltaRequest = Message<"envoy.service.discovery.v3.DeltaDiscoveryRequest">;
export type DeltaResponse = Message<"envoy.service.discovery.v3.DeltaDiscoveryResponse">;
export type DeltaCall = ServerDuplexStream<DeltaRequest, DeltaResponse>;

export interface Request extends SubscriptionRequest {
  readonly type: ResourceType;
  /** Of the response that this answers. */
  readonly nonce: string | undefined;
  readonly nack: string | undefined;
}

/** The sending half of a stream. */
export interface Wire {
  readonly isWritable: boolean;
  write(
    type: ResourceType,
    nonce: string,
    items: readonly { name: string; resource: Resource | undefined }[],
  ): void;
}

export const resourceTypes = Object.keys(resourceMessages) as ResourceType[];
const typesByUrl = new Map<string, ResourceType>(
  resourceTypes.map((type) => [typeUrl(resourceMessages[type]), type]),
);

/** Returns undefined for a type that we do not serve. */
export function readRequest(request: DeltaRequest): Request | undefined {
  const type = typesByUrl.get(request.type_url ?? "");
  if (!type) return undefined;
  return {
    type,
    subscribe: request.resource_names_subscribe ?? [],
    unsubscribe: request.resource_names_unsubscribe ?? [],
    initialVersions: request.initial_resource_versions ?? {},
    nonce: request.response_nonce || undefined,
    nack: request.error_detail ? redactNack(type, request.error_detail.message ?? "") : undefined,
  };
}

const MAX_ID_LENGTH = 253;

export function readPeer(
  { node }: DeltaRequest,
  certificate: { readonly subjectaltname?: string } | undefined,
): Peer {
  const build = node?.user_agent_build_version?.version;
  const version =
    build && [build.major_number, build.minor_number, build.patch].map((part) => part ?? 0).join(".");
  return {
    // Without TLS we can only trust what Envoy says of itself.
    fleet: certificate ? fleetNamedIn(certificate.subjectaltname) : fleetOfUri(node?.cluster ?? ""),
    id: node?.id?.slice(0, MAX_ID_LENGTH) || "unnamed",
    version: version || node?.user_agent_version?.slice(0, MAX_ID_LENGTH) || UNKNOWN_VERSION,
    zone: node?.locality?.zone?.slice(0, MAX_ID_LENGTH) || undefined,
    lacksInternalListeners: Boolean(build) && !node?.metadata?.fields?.[INTERNAL_LISTENERS_KEY]?.boolValue,
    lacksSidecar: Boolean(build) && !node?.metadata?.fields?.[SIDECAR_KEY]?.boolValue,
  };
}

export function wireOn(call: DeltaCall): Wire {
  return {
    get isWritable(): boolean {
      return call.writable && !call.writableNeedDrain;
    },
    write(type, nonce, items): void {
      const type_url = typeUrl(resourceMessages[type]);
      call.write({
        type_url,
        nonce,
        resources: items.flatMap(({ name, resource }) =>
          resource ? [{ name, version: resource.version, resource: { type_url, value: resource.body } }] : [],
        ),
        removed_resources: items.flatMap(({ name, resource }) => (resource ? [] : [name])),
      });
    },
  };
}

/** Says "no such name" to a first request for a foreign type, so that Envoy does not wait for it. */
export function answerForeignType(call: DeltaCall, request: DeltaRequest): void {
  if (request.response_nonce || call.writableNeedDrain) return;
  const removed_resources = request.resource_names_subscribe?.filter((name) => name !== "*");
  call.write({ type_url: request.type_url, nonce: "foreign", removed_resources });
}
