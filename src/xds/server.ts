import type { EventEmitter } from "node:events";
import {
  logVerbosity,
  Server,
  ServerCredentials,
  type ServiceDefinition,
  setLogVerbosity,
  status,
  type UntypedServiceImplementation,
} from "@grpc/grpc-js";
import { serviceDefinition } from "../proto/index.ts";
import { errorMessage, hostAndPort, type Logger, UserError } from "../telemetry/index.ts";
import type { Keyring } from "./credentials.ts";
import type { EnvoyStream } from "./stream.ts";
import type { Peer } from "./view.ts";
import {
  answerForeignType,
  type DeltaCall,
  type DeltaRequest,
  readPeer,
  readRequest,
  type Wire,
  wireOn,
} from "./wire.ts";

/** Decides what each Envoy gets. */
export interface StreamHandler {
  /** No request is read until this resolves, or a reconnecting Envoy would be told that all its resources are gone. */
  readonly loaded: Promise<void>;
  /** `disconnect` ends the stream. Envoy then reconnects, perhaps to another replica. */
  admit(peer: Peer, wire: Wire, disconnect: (reason: string) => void): EnvoyStream | undefined;
}

const TICK = 250;

const PROTOCOL_HELP =
  "Bulkhead serves delta xDS on one aggregated stream. Set dynamic_resources.ads_config.api_type to DELTA_GRPC, " +
  "and cds_config and lds_config to {ads: {}}; `bulkhead bootstrap` writes such a file.";

const unsupportedServices = [
  "envoy.service.cluster.v3.ClusterDiscoveryService",
  "envoy.service.endpoint.v3.EndpointDiscoveryService",
  "envoy.service.listener.v3.ListenerDiscoveryService",
  "envoy.service.route.v3.RouteDiscoveryService",
  "envoy.service.secret.v3.SecretDiscoveryService",
] as const;

/** The gRPC server on the xDS port. */
export class XdsServer {
  private readonly server = new Server({
    // An Envoy that reconnects names every resource that it has, in one message.
    "grpc.max_receive_message_length": 64 * 1024 * 1024,
    "grpc.keepalive_time_ms": 20_000,
    "grpc.keepalive_timeout_ms": 20_000,
    "grpc.enable_channelz": 0,
  });

  private isSecure = true;

  constructor(
    private readonly handler: StreamHandler,
    private readonly logger: Logger,
  ) {
    setLogVerbosity(logVerbosity.NONE);
    this.addService(serviceDefinition("envoy.service.discovery.v3.AggregatedDiscoveryService"), {
      DeltaAggregatedResources: (call: DeltaCall) => this.serve(call),
      StreamAggregatedResources: (call: DeltaCall) => this.rejectUnsupported(call),
    });
    for (const name of unsupportedServices) {
      const definition = serviceDefinition(name);
      const streaming = Object.keys(definition).filter((method) => definition[method]?.requestStream);
      const reject = (call: DeltaCall): void => this.rejectUnsupported(call);
      this.addService(definition, Object.fromEntries(streaming.map((method) => [method, reject])));
    }
  }

  addService(definition: ServiceDefinition, implementation: UntypedServiceImplementation): void {
    this.server.addService(definition, implementation);
  }

  /** Returns the bound port, which the system chooses if `port` is 0. Without a keyring there is no TLS. */
  listen(address: string, port: number, keyring: Keyring | undefined): Promise<number> {
    this.isSecure = keyring !== undefined;
    const credentials = keyring?.forServer() ?? ServerCredentials.createInsecure();
    const target = hostAndPort(address, port);
    return new Promise((resolve, reject) => {
      this.server.bindAsync(target, credentials, (failure, bound) => {
        if (!failure) return resolve(bound);
        const cause = failure.message.includes("EADDRINUSE")
          ? "the port is already in use"
          : errorMessage(failure);
        return reject(
          new UserError(`cannot serve xDS on ${target}: ${cause}; see --xds-address and --xds-port`),
        );
      });
    });
  }

  /** Streams never end by themselves, so there is nothing to wait for. Envoy keeps what it has. */
  close(): void {
    this.server.forceShutdown();
  }

  private async serve(call: DeltaCall): Promise<void> {
    let stream: EnvoyStream | undefined;
    let timer: NodeJS.Timeout | undefined;
    const close = (): void => {
      clearInterval(timer);
      stream?.close();
    };
    const disconnect = (details: string): void => endCall(call, status.UNAVAILABLE, details);
    call.on("cancelled", close).on("error", close).on("close", close);
    call.on("end", () => {
      close();
      call.end();
    });
    const certificate = this.isSecure ? (call.getAuthContext()?.sslPeerCertificate ?? {}) : undefined;
    await this.handler.loaded;

    const catchingErrors = (step: () => void): void => {
      try {
        step();
      } catch (cause) {
        this.logger.error(
          { err: cause, envoy: stream?.peer.id },
          "ending an xDS stream after an internal error",
        );
        endCall(call, status.INTERNAL, "internal error");
      }
    };
    const receive = (message: DeltaRequest): void => {
      if (call.cancelled || !call.writable) return;
      stream ??= this.handler.admit(readPeer(message, certificate), wireOn(call), disconnect);
      if (!stream) return;
      timer ??= setInterval(() => catchingErrors(() => stream?.tick()), TICK).unref();
      const request = readRequest(message);
      if (request) stream.receive(request);
      else answerForeignType(call, message);
    };
    call.on("drain", () => catchingErrors(() => stream?.flush()));
    call.on("data", (message: DeltaRequest) => catchingErrors(() => receive(message)));
  }

  private rejectUnsupported(call: DeltaCall): void {
    this.logger.warn({ peer: call.getPeer() }, `refused an xDS client: ${PROTOCOL_HELP}`);
    endCall(call, status.FAILED_PRECONDITION, PROTOCOL_HELP);
  }
}

export function endCall(call: EventEmitter, code: status, details: string): void {
  call.emit("error", { code, details });
}
