import { ChannelCredentials, experimental, type ServerCredentials } from "@grpc/grpc-js";
import { dequal } from "dequal";
import type { Identity } from "../pki/identity.ts";
import { namesController } from "../pki/names.ts";

type CaListener = experimental.CaCertificateUpdateListener;
type KeyPairListener = experimental.IdentityCertificateUpdateListener;

/** This replica's certificates. A renewal applies to new connections, and leaves the open ones alone. */
export class Keyring implements experimental.CertificateProvider {
  private readonly caListeners = new Set<CaListener>();
  private readonly keyPairListeners = new Set<KeyPairListener>();

  private gatewayCa = "";

  constructor(private identity: Identity) {}

  /** The CA that an Envoy must trust to reach us. */
  get ca(): string {
    return this.identity.ca;
  }

  /** Also trusts the CA of the Gateways' Envoys. */
  trustAlso(certificate: string): void {
    if (certificate === this.gatewayCa) return;
    this.gatewayCa = certificate;
    this.notifyListeners();
  }

  /** Returns whether anything changed. */
  renew(identity: Identity): boolean {
    if (dequal(identity, this.identity)) return false;
    this.identity = identity;
    this.notifyListeners();
    return true;
  }

  /** A client must present a certificate from our CA. */
  forServer(): ServerCredentials {
    return experimental.createCertificateProviderServerCredentials(this, this, true);
  }

  /** For calling another replica, which is known by the name in its certificate and not by its address. */
  forReplica(): ChannelCredentials {
    const { ca, key, cert } = this.identity;
    return ChannelCredentials.createSsl(Buffer.from(ca), Buffer.from(key), Buffer.from(cert), {
      checkServerIdentity: (_host, certificate) =>
        namesController(certificate.subjectaltname)
          ? undefined
          : new Error("the peer's certificate is no controller's"),
    });
  }

  addCaCertificateListener(listener: CaListener): void {
    this.caListeners.add(listener);
    process.nextTick(() => this.notifyListeners());
  }

  removeCaCertificateListener(listener: CaListener): void {
    this.caListeners.delete(listener);
  }

  addIdentityCertificateListener(listener: KeyPairListener): void {
    this.keyPairListeners.add(listener);
    process.nextTick(() => this.notifyListeners());
  }

  removeIdentityCertificateListener(listener: KeyPairListener): void {
    this.keyPairListeners.delete(listener);
  }

  private notifyListeners(): void {
    const { ca, key, cert } = this.identity;
    for (const listener of this.caListeners)
      listener({ caCertificate: Buffer.from(`${ca}\n${this.gatewayCa}`) });
    for (const listener of this.keyPairListeners)
      listener({ certificate: Buffer.from(cert), privateKey: Buffer.from(key) });
  }
}
