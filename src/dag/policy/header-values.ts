import type { HeaderValue } from "../../model/index.ts";

/** The Envoy variables that an author may use. Any other `%` is plain text. */
const envoyVariables: readonly string[] = [
  ...["REMOTE_ADDRESS", "REMOTE_ADDRESS_WITHOUT_PORT"],
  ...["LOCAL_ADDRESS", "LOCAL_ADDRESS_WITHOUT_PORT", "LOCAL_PORT", "LOCAL_SUBJECT", "LOCAL_URI_SAN"],
  ...["PEER_CERT", "PEER_CERT_V_START", "PEER_CERT_V_END", "PEER_FINGERPRINT_1", "PEER_FINGERPRINT_256"],
  ...["PEER_ISSUER", "PEER_SERIAL", "PEER_SUBJECT", "PEER_URI_SAN"],
  ...["TLS_CIPHER", "TLS_SESSION_ID", "TLS_VERSION"],
]
  .map((name) => `DOWNSTREAM_${name}`)
  .concat("HOSTNAME", "PROTOCOL", "RESPONSE_CODE_DETAILS", "RESPONSE_FLAGS", "UPSTREAM_REMOTE_ADDRESS");

const requestHeader = String.raw`REQ\(:?[\w-]+(?:\?:?[\w-]+)?\)(?::\d{1,9})?`;
const ourVariables = "CONTOUR_(?:NAMESPACE|SERVICE_NAME|SERVICE_PORT)";
const placeholder = new RegExp(`%(${[...envoyVariables, requestHeader, ourVariables].join("|")})%`);

/** The values of the `%CONTOUR_…%` variables. */
export type KnownValues = ReadonlyMap<string, string>;

export function parseHeaderValue(written: string, known: KnownValues): HeaderValue {
  // Splitting on a pattern with one group leaves text at even places and names at odd ones.
  return written.split(placeholder).flatMap((part, index): HeaderValue => {
    if (index % 2 === 0) return part ? [{ text: part }] : [];
    return part.startsWith("CONTOUR_") ? [{ text: known.get(part) ?? `%${part}%` }] : [{ variable: part }];
  });
}

export function hasPlaceholder(written: string): boolean {
  return placeholder.test(written);
}

/** The header that a Host of the form `%REQ(name)%` is taken from. */
export function hostSourceHeader(written: string): string | undefined {
  return /%REQ\(([A-Za-z0-9-]+)\)%/.exec(written)?.[1]?.toLowerCase();
}
