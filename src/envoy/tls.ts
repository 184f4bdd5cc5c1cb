import type { Termination, UpstreamTls } from "../model/index.ts";
import { any, type Message } from "../proto/index.ts";
import { awaitedFromAds, type EnvoySettings } from "./common.ts";
import { authorityName, keyPairName } from "./secret.ts";

type TransportSocket = Message<"envoy.config.core.v3.TransportSocket">;

export const TLS_SOCKET = "envoy.transport_sockets.tls";
const versions = { "1.2": "TLSv1_2", "1.3": "TLSv1_3" } as const;

export function downstreamTls(termination: Termination, settings: EnvoySettings): TransportSocket {
  const bySds = { name: keyPairName(termination.keyPair), sds_config: awaitedFromAds };
  return {
    name: TLS_SOCKET,
    typed_config: any("envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext", {
      common_tls_context: {
        alpn_protocols: ["h2", "http/1.1"],
        tls_params: {
          tls_minimum_protocol_version: versions[termination.minimumVersion],
          tls_maximum_protocol_version: versions[termination.maximumVersion],
          cipher_suites: [...settings.tls.cipherSuites],
        },
        tls_certificate_sds_secret_configs: [bySds],
      },
    }),
  };
}

export function upstreamTls({ sni, validation }: UpstreamTls, http2: boolean): TransportSocket {
  return {
    name: TLS_SOCKET,
    typed_config: any("envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext", {
      sni,
      common_tls_context: {
        alpn_protocols: http2 ? ["h2"] : [],
        tls_params: { tls_minimum_protocol_version: "TLSv1_2", tls_maximum_protocol_version: "TLSv1_3" },
        combined_validation_context: validation && {
          default_validation_context: { match_typed_subject_alt_names: dnsNames(validation.subjectNames) },
          validation_context_sds_secret_config: {
            name: authorityName(validation.authority),
            sds_config: awaitedFromAds,
          },
        },
      },
    }),
  };
}

export function dnsNames(
  names: readonly string[],
): Message<"envoy.extensions.transport_sockets.tls.v3.SubjectAltNameMatcher">[] {
  return names.map((exact) => ({ san_type: "DNS", matcher: { exact } }));
}
