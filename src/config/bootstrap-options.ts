import { defaultSettings } from "./defaults.ts";
import type { CertificateFiles, DnsLookupFamily, Endpoint } from "./settings.ts";

/** The flags of `bootstrap`. Every path is on Envoy's machine. */
export interface BootstrapOptions {
  /** The address is an IP address or a host name. */
  readonly xds: Endpoint;
  /** The Unix socket of Envoy's admin interface. */
  readonly adminSocket: string;
  /** Envoy's side of mTLS; absent for plain text. */
  readonly tls?: CertificateFiles;
  /** Where to write the SDS files through which Envoy notices renewed certificates. */
  readonly resourcesDir?: string;
  /** The namespace that Envoy runs in. */
  readonly namespace: string;
  readonly dnsLookupFamily: DnsLookupFamily;
  /** Each limit is off if absent. */
  readonly maxHeapBytes?: number;
  readonly maxDownstreamConnections?: number;
  /** Of Envoy's container. Without `maxHeapBytes`, the heap's size is derived from it. */
  readonly memoryLimitBytes?: number;
  /** The administrator's additions configure DNS. */
  readonly hasOwnResolver?: boolean;
  /** It is known that no sidecar runs beside this Envoy. */
  readonly lacksSidecar?: boolean;
}

/** Where the sidecar checks passwords. Beside `admin.sock` it is `admin.auth`, since a socket's path has a limited length. */
export function sidecarSocket(adminSocket: string): string {
  return `${adminSocket.replace(/\.sock$/, "")}.auth`;
}

export const defaultBootstrapOptions: BootstrapOptions = {
  xds: { address: defaultSettings.xds.address, port: defaultSettings.xds.port },
  adminSocket: "/admin/admin.sock",
  namespace: "projectcontour",
  dnsLookupFamily: "auto",
};
