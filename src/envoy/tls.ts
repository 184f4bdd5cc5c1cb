import type { ClientValidation, Termination, UpstreamTls, UpstreamValidation } from "../model/index.ts";
import { any, type Message, wrap } from "../proto/index.ts";
import { awaitedFromAds, type EnvoySettings } from "./common.ts";
import { authorityName, keyPairName } from "./secret.ts";

type TransportSocket = Message<"envoy.config.core.v3.TransportSocket">;
type Validation =
  Message<"envoy.extensions.transport_sockets.tls.v3.CommonTlsContext">["combined_validation_context"];

const TLS_SOCKET = "envoy.transport_sockets.tls";
const versions = { "1.2": "TLSv1_2", "1.3": "TLSv1_3" } as const;

export function downstreamTls(
  termination: Termination,
  protocols: string[],
  settings: EnvoySettings,
): TransportSocket {
  const { keyPairs, clientValidation: clients } = termination;
  return {
    name: TLS_SOCKET,
    typed_config: any("envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext", {
      require_client_certificate: clients && wrap(!clients.isAdvisory),
      common_tls_context: {
        alpn_protocols: protocols,
        tls_params: {
          tls_minimum_protocol_version: versions[termination.minimumVersion],
          tls_maximum_protocol_version: versions[termination.maximumVersion],
          cipher_suites: [...settings.tls.cipherSuites],
        },
        tls_certificate_sds_secret_configs: keyPairs.map((key) => bySds(keyPairName(key))),
        combined_validation_context: clients && clientValidation(clients),
      },
    }),
  };
}

export function upstreamTls(
  { sni, validation, clientKeyPair }: UpstreamTls,
  http2: boolean,
): TransportSocket {
  return {
    name: TLS_SOCKET,
    typed_config: any("envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext", {
      sni,
      common_tls_context: {
        alpn_protocols: http2 ? ["h2"] : [],
        tls_params: { tls_minimum_protocol_version: "TLSv1_2", tls_maximum_protocol_version: "TLSv1_3" },
        tls_certificate_sds_secret_configs: clientKeyPair ? [bySds(keyPairName(clientKeyPair))] : [],
        combined_validation_context: validation && upstreamValidation(validation),
      },
    }),
  };
}

function clientValidation({ authority, isAdvisory }: ClientValidation): Validation {
  return {
    default_validation_context: isAdvisory ? { trust_chain_verification: "ACCEPT_UNTRUSTED" } : {},
    validation_context_sds_secret_config: bySds(authorityName(authority)),
  };
}

function upstreamValidation({ authority, subjectNames, subjectUris = [] }: UpstreamValidation): Validation {
  const match_typed_subject_alt_names = [
    ...subjectNames.map((exact) => ({ san_type: "DNS" as const, matcher: { exact } })),
    ...subjectUris.map((exact) => ({ san_type: "URI" as const, matcher: { exact } })),
  ];
  return {
    default_validation_context: { match_typed_subject_alt_names },
    validation_context_sds_secret_config: bySds(authorityName(authority)),
  };
}

function bySds(name: string): Message<"envoy.extensions.transport_sockets.tls.v3.SdsSecretConfig"> {
  return { name, sds_config: awaitedFromAds };
}
