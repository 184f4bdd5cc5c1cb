export type TlsVersion = "1.2" | "1.3";

export interface ClientValidation {
  readonly ca: string | undefined;
  /** A client with no certificate is accepted. */
  readonly isOptional: boolean;
  /** A client with an invalid certificate is accepted. */
  readonly acceptsUntrusted: boolean;
  /** Only the client's own certificate is checked against the CRL, and not its issuers. */
  readonly onlyVerifyLeafCrl?: boolean | undefined;
  /** The details of the certificate that go to the backend in X-Forwarded-Client-Cert. */
  readonly forwarded:
    | Readonly<Partial<Record<"subject" | "cert" | "chain" | "dns" | "uri", boolean>>>
    | undefined;
}

export interface Termination {
  /** Keys of `Model.keyPairs`. */
  readonly keyPairs: readonly string[];
  readonly clientValidation?: ClientValidation | undefined;
  readonly minimumVersion: TlsVersion;
  readonly maximumVersion: TlsVersion;
}

export interface KeyPair {
  readonly chain: string;
  readonly key: string;
}
