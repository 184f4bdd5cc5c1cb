import { type ServerDuplexStream, status, type UntypedServiceImplementation } from "@grpc/grpc-js";
import { namesController } from "../../pki/names.ts";
import { endCall } from "../../xds/index.ts";
import type { AccountMessage, Receipt } from "./protocol.ts";
import { RemoteAccount } from "./remote-account.ts";
import type { Tally } from "./tally.ts";

type ReportCall = ServerDuplexStream<AccountMessage, Receipt>;

/** The leader's side of the replicas' service. `currentTally` gives nothing while this replica does not lead. */
export function collectReports(
  currentTally: () => Tally | undefined,
  isSecure: boolean,
): UntypedServiceImplementation {
  return {
    Report: (call: ReportCall): void => {
      // An Envoy's certificate is from the same authority, and must not be able to make anything Ready.
      if (isSecure && !namesController(call.getAuthContext()?.sslPeerCertificate?.subjectaltname)) {
        endCall(call, status.PERMISSION_DENIED, "only a controller's certificate may report");
      } else {
        collect(call, currentTally);
      }
    },
  };
}

function collect(call: ReportCall, currentTally: () => Tally | undefined): void {
  const tally = currentTally();
  let account: RemoteAccount | undefined;
  const close = (): void => {
    if (account) account.isOpen = false;
  };
  call.on("cancelled", close).on("error", close).on("end", close);
  call.on("data", (message: AccountMessage) => {
    if (!call.writable) return;
    if (!tally || tally !== currentTally()) {
      endCall(call, status.UNAVAILABLE, "this replica does not lead");
      return;
    }
    account ??= new RemoteAccount(message.replica ?? "");
    tally.hear(account, account.apply(message));
    if (!call.writableNeedDrain) call.write({ is_stale: tally.isStale(account.identity) });
  });
}
