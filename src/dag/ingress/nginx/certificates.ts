/* ingress-nginx serves every host on HTTPS, with a default certificate wherever it has no better one. */
import type { Ingress } from "../../../api/index.ts";
import type { Graph, Reader, Table } from "../../../incremental/index.ts";
import {
  ANY_HOST,
  broaderNames,
  DEFAULT_FLEET,
  type Host,
  type Https,
  inFleet,
  isWildcard,
  type Problem,
  quote,
  splitFleetKey,
  warning,
} from "../../../model/index.ts";
import type { Context, Dependencies } from "../../context.ts";
import { Findings } from "../../findings.ts";
import { compareAge } from "../../hosts/age.ts";
import { defaultKeyPairs, fallbackTablesOf, terminationWith } from "../../hosts/fallback-certificate.ts";
import { handshakeOf } from "../../hosts/ingress-tls.ts";
import type { IngressOnHost } from "../../hosts/ingresses.ts";
import { HTTPS_LISTENER } from "../../hosts/listeners.ts";
import { namespaceOf } from "../../hosts/members.ts";
import { type IngressTls, resolveKeyPair, secretReference } from "../tls.ts";

const INSTEAD = "the default certificate is served instead";

export interface Certificates {
  /** Only the hosts that have a working certificate of their own. */
  readonly byHost: ReadonlyMap<string, IngressTls>;
  readonly problems: readonly Problem[];
}

/** A host gets the entry that lists it, or else any whose certificate covers it. */
export function readCertificates(
  { metadata, tls }: Ingress,
  hosts: readonly string[],
  context: Context,
): Certificates {
  const problems: Problem[] = [];
  const entries = tls.map(({ hosts: listed, secretName }, index) => {
    const findings = new Findings(["spec", "tls", index, "secretName"]);
    const key = secretName && resolveKeyPair(secretReference(secretName, metadata), context, findings);
    for (const { code, at, message } of findings.problems)
      problems.push(warning(code, at, key ? message : `${message}; ${INSTEAD}`));
    return { at: ["spec", "tls", index], listed, key };
  });
  const byHost = new Map<string, IngressTls>();
  for (const host of hosts.filter((name) => name !== ANY_HOST)) {
    const listing = entries.find(({ listed }) => listed.includes(host));
    const entry = (listing ? [listing] : entries).find(({ key }) => key && isFor(host, key, context));
    if (entry?.key) {
      const termination = terminationWith(entry.key, context.settings);
      byHost.set(host, { at: entry.at, hosts: [host], termination, problems: [], isImplied: !listing });
    } else if (listing?.key) {
      const message = `its certificate is not for ${quote(host)}; ${INSTEAD}`;
      problems.push(warning("TLSError/SecretNotValid", [...listing.at, "secretName"], message));
    }
  }
  return { byHost, problems };
}

function isFor(host: string, key: string, { read, secrets, inputs }: Context): boolean {
  const names = read(secrets.dnsNames, key) ?? [];
  if (names.length === 0) return read(inputs.secrets, key)?.isAssumed === true;
  return names.includes(host) || (!isWildcard(host) && names.includes(broaderNames(host)[0] ?? host));
}

/** `isTaken` says whether an HTTPProxy or the bound Gateway has a name. */
export type DefaultCertificate = (
  read: Reader,
  host: Host,
  ingresses: readonly IngressOnHost[],
  isTaken: (name: string) => boolean,
) => Host;

/**
 * Puts a host behind the default filter chain, which also serves clients that send no SNI. The oldest Ingress decides,
 * so that no newcomer changes how the host is served.
 */
export function defineDefaultCertificate(
  graph: Graph,
  byHost: Table<readonly IngressOnHost[]>,
  dependencies: Dependencies,
): DefaultCertificate {
  const { settings } = dependencies;
  if (!settings.envoy.servesIngressNginx) return (_read, host) => host;
  const ofWildcards = graph.map(byHost, (_read, ingresses, key) =>
    isWildcard(splitFleetKey(key).key)
      ? ingresses.flatMap(({ member, tls }) =>
          tls ? { namespace: namespaceOf(member), termination: tls.termination } : [],
        )
      : undefined,
  );
  // A Gateway on these Envoys may have a listener for every name.
  const hasDefaultChain = settings.gateway.bound === undefined;
  return (read, host, ingresses, isTaken) => {
    const { member, nginx } = ingresses.reduce((a, b) => (compareAge(b.member, a.member) < 0 ? b : a));
    const own = host.https?.termination;
    if (!nginx || host.l4 || (host.https && !own)) return host;
    const { ofHosts, ofChain } = defaultKeyPairs(read, dependencies);
    const fallback = hasDefaultChain
      ? { ...fallbackTablesOf(settings), termination: terminationWith(ofChain, settings) }
      : undefined;
    if (own || host.name === ANY_HOST) return { ...host, fallback };

    // A wildcard's filter chain would get the host's connections, and has other routes.
    const wildcards = broaderNames(host.name).slice(0, -1);
    const above = wildcards.map((name) => read(ofWildcards, inFleet(DEFAULT_FLEET, name)) ?? []);
    const isUnderWildcard = above.some(({ length }) => length > 0) || wildcards.some(isTaken);
    const handshake = handshakeOf(ingresses, namespaceOf(member));
    if (hasDefaultChain && !isUnderWildcard && ofHosts === ofChain && !handshake)
      return { ...host, fallback };
    const inherited = above[0]?.find(({ namespace }) => namespace === namespaceOf(member))?.termination;
    const termination = { ...terminationWith(inherited?.keyPairs[0] ?? ofHosts, settings), ...handshake };
    const https: Https = {
      member,
      at: ["spec"],
      verdict: "serving",
      problems: [],
      listener: HTTPS_LISTENER,
      termination,
    };
    return { ...host, fallback, https };
  };
}
