/** A controller's certificate has one of these DNS names. The first is the one that Contour's certificates have. */
export const CONTROLLER_NAMES: readonly string[] = ["contour", "bulkhead"];

/** `subjectAltName` is as Node prints it. Node quotes a name with a comma in it, so splitting is safe. */
export function namesController(subjectAltName: string | undefined): boolean {
  const names = (subjectAltName ?? "").split(", ");
  return CONTROLLER_NAMES.some((name) => names.includes(`DNS:${name}`));
}
