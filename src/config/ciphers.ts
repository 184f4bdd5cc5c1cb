/** The TLS 1.2 ciphers that Envoy supports. With any other it would reject each certificate, and not name the setting. */
export const CIPHERS: readonly string[] = [
  "ECDHE-ECDSA-AES128-GCM-SHA256",
  "ECDHE-ECDSA-AES256-GCM-SHA384",
  "ECDHE-ECDSA-CHACHA20-POLY1305",
  "ECDHE-ECDSA-AES128-SHA",
  "ECDHE-ECDSA-AES256-SHA",
  "ECDHE-RSA-AES128-GCM-SHA256",
  "ECDHE-RSA-AES256-GCM-SHA384",
  "ECDHE-RSA-CHACHA20-POLY1305",
  "ECDHE-RSA-AES128-SHA",
  "ECDHE-RSA-AES256-SHA",
  "AES128-GCM-SHA256",
  "AES256-GCM-SHA384",
  "AES128-SHA",
  "AES256-SHA",
];

/** One cipher, or `[A|B]` for several among which the client chooses. */
export function isCipherEntry(entry: string): boolean {
  const names = /^\[(.*)\]$/.exec(entry)?.[1]?.split("|") ?? [entry];
  return names.every((name) => CIPHERS.includes(name));
}
