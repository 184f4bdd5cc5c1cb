import {
  status as grpcStatus,
  type ServerDuplexStream,
  type UntypedServiceImplementation,
} from "@grpc/grpc-js";
import { namesController } from "../../pki/names.ts";
import { endCall } from "../../xds/index.ts";
import type { AckAggregator } from "./ack-aggregator.ts";
import type { Receipt, StatusMessage } from "./protocol.ts";
import { RemoteStatus } from "./remote-status.ts";

type ReportCall = ServerDuplexStream<StatusMessage, Receipt>;

/** The leader's side of the Replicas service. `currentAggregator` returns undefined on a follower. */
export function collectReports(
  currentAggregator: () => AckAggregator | undefined,
  isSecure: boolean,
): UntypedServiceImplementation {
  return {
    Report: (call: ReportCall): void => {
      // An Envoy's certificate is from the same CA, and must not be able to make anything Ready.
      if (isSecure && !namesController(call.getAuthContext()?.sslPeerCertificate?.subjectaltname)) {
        endCall(call, grpcStatus.PERMISSION_DENIED, "only a controller's certificate may report");
      } else {
        collect(call, currentAggregator);
      }
    },
  };
}

function collect(call: ReportCall, currentAggregator: () => AckAggregator | undefined): void {
  const aggregator = currentAggregator();
  let status: RemoteStatus | undefined;
  const close = (): void => {
    if (status) status.isOpen = false;
  };
  call.on("cancelled", close).on("error", close).on("end", close);
  call.on("data", (message: StatusMessage) => {
    if (!call.writable) return;
    if (!aggregator || aggregator !== currentAggregator()) {
      endCall(call, grpcStatus.UNAVAILABLE, "this replica does not lead");
      return;
    }
    status ??= new RemoteStatus(message.replica ?? "");
    aggregator.receive(status, status.apply(message));
    if (!call.writableNeedDrain) call.write({ is_stale: aggregator.isStale(status.identity) });
  });
}
