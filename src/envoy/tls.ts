import type { MetricsEndpoint, TlsSettings } from "../config/index.ts";
import type { ClientValidation, Termination, UpstreamTls, UpstreamValidation } from "../model/index.ts";
import { any, type Message, wrap } from "../proto/index.ts";
import { awaitedFromAds, type EnvoySettings, wrapIfSet } from "./common.ts";
import { caName, keyPairName, versionedCa } from "./secret.ts";

type TransportSocket = Message<"envoy.config.core.v3.TransportSocket">;
type CommonContext = Message<"envoy.extensions.transport_sockets.tls.v3.CommonTlsContext">;
type Validation = CommonContext["combined_validation_context"];

const TLS_SOCKET = "envoy.transport_sockets.tls";
const versions = { "1.2": "TLSv1_2", "1.3": "TLSv1_3" } as const;

export function downstreamTls(
  termination: Termination,
  protocols: string[],
  settings: EnvoySettings,
): TransportSocket {
  const { keyPairs, clientValidation: clients, cipherSuites = settings.tls.cipherSuites } = termination;
  // Envoy does not validate the certificate of a resumed session, and would tell the routes that it is not valid.
  const cannotResume = clients?.trust ? true : undefined;
  return {
    name: TLS_SOCKET,
    typed_config: any("envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext", {
      require_client_certificate: clients && wrap(!clients.isOptional),
      disable_stateless_session_resumption: cannotResume,
      disable_stateful_session_resumption: cannotResume,
      prefer_client_ciphers: termination.prefersClientCiphers,
      common_tls_context: {
        alpn_protocols: protocols,
        tls_params: tlsParameters({ ...termination, cipherSuites }),
        tls_certificate_sds_secret_configs: keyPairs.map((key) => bySds(keyPairName(key, clients?.ca))),
        ...(clients && clientValidation(clients)),
      },
    }),
  };
}

export function upstreamTls(
  { sni, validation, clientKeyPair, parameters }: UpstreamTls,
  http2: boolean,
  settings: EnvoySettings,
): TransportSocket {
  return {
    name: TLS_SOCKET,
    typed_config: any("envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext", {
      sni,
      common_tls_context: {
        alpn_protocols: http2 ? ["h2"] : [],
        tls_params: tlsParameters(narrowed(settings.clusters.tls, parameters)),
        tls_certificate_sds_secret_configs: clientKeyPair
          ? [bySds(keyPairName(clientKeyPair, validation && versionedCa(validation)))]
          : [],
        combined_validation_context: validation && upstreamValidation(validation),
      },
    }),
  };
}

function narrowed(configured: TlsSettings, asked: UpstreamTls["parameters"]): TlsSettings {
  if (!asked) return configured;
  const { minimumVersion, maximumVersion, cipherSuites } = configured;
  const [first = minimumVersion, last] = [minimumVersion, maximumVersion].filter((one) =>
    asked.versions.includes(one),
  );
  const isOne = !last && asked.versions.includes(first);
  const ciphers = asked.cipherSuites.filter(
    (cipher) =>
      cipherSuites.length === 0 || cipherSuites.some((entry) => entry.split(/[[|\]]/).includes(cipher)),
  );
  return {
    minimumVersion: first,
    maximumVersion: isOne ? first : maximumVersion,
    cipherSuites: ciphers.length > 0 ? ciphers : cipherSuites,
  };
}

/** For Envoy's own metrics. The files are on its machine. */
export function tlsFromFiles({
  certFile,
  keyFile,
  caFile,
}: NonNullable<MetricsEndpoint["tls"]>): TransportSocket {
  return {
    name: TLS_SOCKET,
    typed_config: any("envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext", {
      require_client_certificate: wrap(caFile !== undefined),
      common_tls_context: {
        tls_params: tlsParameters({ minimumVersion: "1.3", maximumVersion: "1.3", cipherSuites: [] }),
        tls_certificates: [{ certificate_chain: { filename: certFile }, private_key: { filename: keyFile } }],
        validation_context: caFile ? { trusted_ca: { filename: caFile } } : undefined,
      },
    }),
  };
}

function tlsParameters({
  minimumVersion,
  maximumVersion,
  cipherSuites,
}: TlsSettings): CommonContext["tls_params"] {
  return {
    tls_minimum_protocol_version: versions[minimumVersion],
    tls_maximum_protocol_version: versions[maximumVersion],
    cipher_suites: [...cipherSuites],
  };
}

function clientValidation({
  ca,
  acceptsUntrusted,
  onlyVerifyLeafCrl,
  maxDepth,
}: ClientValidation): CommonContext {
  const options = {
    trust_chain_verification: acceptsUntrusted ? ("ACCEPT_UNTRUSTED" as const) : undefined,
    only_verify_leaf_cert_crl: onlyVerifyLeafCrl,
    max_verify_depth: wrapIfSet(maxDepth),
  };
  if (!ca) return { validation_context: options };
  return {
    combined_validation_context: {
      default_validation_context: options,
      validation_context_sds_secret_config: bySds(caName(ca)),
    },
  };
}

function upstreamValidation(validation: UpstreamValidation): Validation {
  const { subjectNames, subjectUris = [] } = validation;
  const match_typed_subject_alt_names = [
    ...subjectNames.map((exact) => ({ san_type: "DNS" as const, matcher: { exact } })),
    ...subjectUris.map((exact) => ({ san_type: "URI" as const, matcher: { exact } })),
  ];
  return {
    default_validation_context: { match_typed_subject_alt_names },
    validation_context_sds_secret_config: bySds(caName(versionedCa(validation))),
  };
}

function bySds(name: string): Message<"envoy.extensions.transport_sockets.tls.v3.SdsSecretConfig"> {
  return { name, sds_config: awaitedFromAds };
}
