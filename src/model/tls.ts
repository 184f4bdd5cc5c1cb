export type TlsVersion = "1.2" | "1.3";

/** What a CA bundle contains, as digests. */
export interface TrustedCas {
  /** One for each certificate, sorted. All have the same length. */
  readonly cas: readonly string[];
  readonly crl: string | undefined;
}

export interface ClientValidation {
  readonly ca: string | undefined;
  /** The content of `ca`, so that the connections which an earlier content let in can be told apart. */
  readonly trusted: TrustedCas | undefined;
  /** A client with no certificate is accepted. */
  readonly isOptional: boolean;
  /** A client with an invalid certificate is accepted. */
  readonly acceptsUntrusted: boolean;
  /** Only the client's own certificate is checked against the CRL, and not its issuers. */
  readonly onlyVerifyLeafCrl?: boolean | undefined;
  /** How many CAs may stand above the certificate, with the root. */
  readonly maxDepth?: number | undefined;
  /** Set if routes judge the certificate: a digest of all that makes one valid. */
  readonly trust?: string | undefined;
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
  /** In place of the configured ones. */
  readonly cipherSuites?: readonly string[] | undefined;
  readonly prefersClientCiphers?: boolean | undefined;
}

export interface KeyPair {
  readonly chain: string;
  readonly key: string;
}
