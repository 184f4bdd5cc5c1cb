/* The subject alternative names in xDS certificates. */

/** A controller's certificate has one of these DNS names. The first is the one that Contour's certificates have. */
export const CONTROLLER_NAMES: readonly string[] = ["contour", "bulkhead"];
export const CONTROLLER_URI = "bulkhead://controller";

const ENVOY_URI = "bulkhead://envoy/";

export function envoyUri(fleet: string): string {
  return `${ENVOY_URI}${fleet}`;
}

export function fleetOfUri(uri: string): string | undefined {
  return uri.startsWith(ENVOY_URI) ? uri.slice(ENVOY_URI.length) : undefined;
}

/** `subjectAltName` is as Node prints it. A certificate that names a fleet is an Envoy's, whatever else it names. */
export function namesController(subjectAltName: string | undefined): boolean {
  const names = split(subjectAltName);
  return (
    fleetNamedIn(subjectAltName) === undefined &&
    CONTROLLER_NAMES.some((name) => names.includes(`DNS:${name}`))
  );
}

/** Returns undefined for a certificate that names no fleet, such as one that Contour made. */
export function fleetNamedIn(subjectAltName: string | undefined): string | undefined {
  const prefix = `URI:${ENVOY_URI}`;
  return split(subjectAltName)
    .find((name) => name.startsWith(prefix))
    ?.slice(prefix.length);
}

/** Node escapes a comma inside a name, so no name can pass for two. */
function split(subjectAltName: string | undefined): string[] {
  return (subjectAltName ?? "").split(", ");
}
