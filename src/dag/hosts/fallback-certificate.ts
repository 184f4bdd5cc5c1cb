/*
 * One filter chain gets the clients with no SNI, or an unknown one. Behind it are the HTTPProxies that enable the
 * fallback certificate, and the hosts that have ingress-nginx's behaviour.
 */
import type { Settings } from "../../config/index.ts";
import type { Graph, Reader, Table } from "../../incremental/index.ts";
import {
  ANY_HOST,
  DEFAULT_FLEET,
  type Host,
  type Http,
  inFleet,
  objectId,
  type Termination,
} from "../../model/index.ts";
import type { Dependencies } from "../context.ts";
import { SELF_SIGNED } from "../refs/secrets.ts";
import { newHost } from "./constructors.ts";
import { HTTPS_LISTENER } from "./listeners.ts";
import { firstMember } from "./members.ts";

export const fallbackTables: Http = {
  listener: HTTPS_LISTENER,
  tables: { name: "ingress_fallbackcert", isSharded: false },
};

/** These take their place under `ingressNginx.classes`, where every host of those classes is in them. */
export const defaultCertificateTables: Http = {
  listener: HTTPS_LISTENER,
  tables: { name: "ingress_defaultcert", isSharded: true },
};

export function fallbackTablesOf({ envoy }: Settings): Http {
  return envoy.servesIngressNginx ? defaultCertificateTables : fallbackTables;
}

export function terminationWith(keyPair: string, { envoy: { tls } }: Settings): Termination {
  return { keyPairs: [keyPair], minimumVersion: tls.minimumVersion, maximumVersion: tls.maximumVersion };
}

export interface DefaultKeyPairs {
  /** For a host of ingress-nginx's classes that has none. */
  readonly ofHosts: string;
  readonly ofChain: string;
}

export function defaultKeyPairs(read: Reader, { settings, secrets }: Dependencies): DefaultKeyPairs {
  const { fallbackCertificate, ingressNginx } = settings.routing;
  const firstThatWorks = (...keys: (string | undefined)[]): string =>
    keys.find((key) => key && !read(secrets.keyPairHealth, key)?.fault) ?? SELF_SIGNED;
  return {
    ofHosts: firstThatWorks(ingressNginx.defaultCertificate, fallbackCertificate),
    ofChain: firstThatWorks(fallbackCertificate, ingressNginx.defaultCertificate),
  };
}

/** The filter chain exists only while a host uses it. Without it, the handshake of such a client fails. */
export function defineFallbackChain(
  graph: Graph,
  hosts: Table<Host>,
  dependencies: Dependencies,
): Table<Host> {
  const { settings } = dependencies;
  const { tables } = fallbackTablesOf(settings);
  const isUsed = graph.distinct(hosts, ({ fallback }) =>
    fallback ? [[inFleet(DEFAULT_FLEET, tables.name), true]] : [],
  );
  return graph.map(isUsed, (read) => {
    const { servesIngressNginx } = settings.envoy;
    const secret = servesIngressNginx
      ? defaultKeyPairs(read, dependencies).ofChain
      : (settings.routing.fallbackCertificate ?? "");
    const [name = "", namespace = ""] = secret.split("/").toReversed();
    const member = firstMember(objectId("Secret", namespace, name), 0);
    return newHost(DEFAULT_FLEET, ANY_HOST, {
      spansLabels: true,
      https: {
        member,
        at: [],
        verdict: "serving",
        problems: [],
        listener: HTTPS_LISTENER,
        termination: terminationWith(secret, settings),
        // An Ingress with no host may have every name that is left.
        sharedChain: { tables, misdirected: servesIngressNginx ? [] : [ANY_HOST] },
      },
      members: [member],
    });
  });
}
