/* Whose the addresses in an object's status are. The API server records who wrote them, so this outlives a restart and a change of leader. */
import { type Fields, fieldsOf, itemsOf, textOf } from "../api/lenient.ts";

/** Release 0.1.0 wrote every installation's status under this name. */
const SHARED_MANAGER = "bulkhead";
const MAX_MANAGER_LENGTH = 128;

interface ShownAddresses {
  readonly status: Fields;
  readonly addressManager: string | undefined;
}

/** The field manager of one installation's status writes, which is named after its leader's Lease. */
export function fieldManagerOf(namespace: string, leaseName: string): string {
  return `${SHARED_MANAGER}/${namespace}/${leaseName}`.slice(0, MAX_MANAGER_LENGTH);
}

/** The field manager that wrote `status.loadBalancer.ingress`, or a Gateway's `status.addresses`. */
export function readAddressManager(raw: unknown): string | undefined {
  const entry = itemsOf(fieldsOf(fieldsOf(raw).metadata).managedFields).find((one) => {
    const status = fieldsOf(fieldsOf(fieldsOf(one).fieldsV1)["f:status"]);
    return "f:addresses" in status || "f:ingress" in fieldsOf(status["f:loadBalancer"]);
  });
  return textOf(fieldsOf(entry).manager);
}

/** Whether the status shows addresses that this installation did not write. */
export function hasForeignAddresses(
  { status, addressManager }: ShownAddresses,
  fieldManager: string,
): boolean {
  const shown = itemsOf(status.addresses ?? fieldsOf(status.loadBalancer).ingress);
  return shown.length > 0 && addressManager !== fieldManager && addressManager !== SHARED_MANAGER;
}

/** Drops the fields of a desired status that would clear someone else's addresses. */
export function sparingForeignAddresses(
  status: Fields,
  observed: ShownAddresses,
  fieldManager: string,
): Fields {
  if (!hasForeignAddresses(observed, fieldManager)) return status;
  return Object.fromEntries(
    Object.entries(status).filter(
      ([field, value]) => value !== undefined || (field !== "loadBalancer" && field !== "addresses"),
    ),
  );
}
