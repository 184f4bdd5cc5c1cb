/* The Gateway of one class of Ingresses, with a listener for each host that has TLS. */
import { GATEWAY_GROUP } from "../../../api/index.ts";
import type { Fields } from "../../../api/lenient.ts";
import { ANY_HOST, type Scheme } from "../../../model/index.ts";
import { NAME_LABEL } from "../../admission/index.ts";

export const GATEWAY_API = `${GATEWAY_GROUP}/v1`;
const MAX_LISTENERS = 64;

export interface GatewayName {
  readonly namespace: string;
  readonly name: string;
  readonly className: string;
}

interface Listener {
  readonly scheme: Scheme;
  readonly host: string;
  /** A Secret's `namespace/name`. */
  readonly certificate: string | undefined;
  /** Those of its routes. */
  readonly namespaces: Set<string>;
  /** 0 for the Gateway, and otherwise the number of a ListenerSet. */
  readonly owner: number;
}

export class Listeners {
  private readonly byName = new Map<string, Listener>();

  constructor(private readonly gateway: GatewayName) {}

  /** Returns the parentRef by which a route of this namespace attaches to it. */
  attach(namespace: string, scheme: Scheme, host: string, certificate: string | undefined): object {
    const sectionName =
      host === ANY_HOST ? scheme : `${scheme}${host.replace(/^(\*\.)?/, (star) => (star ? "." : "-"))}`;
    const owner = Math.floor(this.byName.size / MAX_LISTENERS);
    const listener = this.byName.get(sectionName) ?? {
      scheme,
      host,
      certificate,
      namespaces: new Set(),
      owner,
    };
    this.byName.set(sectionName, listener);
    listener.namespaces.add(namespace);
    const { kind, name } = this.ownerOf(listener.owner);
    return {
      kind: listener.owner > 0 ? kind : undefined,
      namespace: this.gateway.namespace,
      name,
      sectionName,
    };
  }

  /** The Gateway, a ListenerSet for each further 64 listeners, and the grants for their certificates. */
  objects(): Fields[] {
    const { namespace, className } = this.gateway;
    const count = Math.ceil(this.byName.size / MAX_LISTENERS);
    const owners = Array.from({ length: count }, (_, owner) => {
      const { kind, name } = this.ownerOf(owner);
      const listeners = [...this.byName]
        .filter(([, listener]) => listener.owner === owner)
        .map(writeListener);
      const allowedListeners = count > 1 ? { namespaces: { from: "Same" } } : undefined;
      const head =
        owner > 0
          ? { parentRef: { name: this.gateway.name } }
          : { gatewayClassName: className, allowedListeners };
      return { apiVersion: GATEWAY_API, kind, metadata: { name, namespace }, spec: { ...head, listeners } };
    });
    return [...owners, ...this.grants()];
  }

  private ownerOf(owner: number): { kind: string; name: string } {
    const { name } = this.gateway;
    return owner > 0 ? { kind: "ListenerSet", name: `${name}-${owner + 1}` } : { kind: "Gateway", name };
  }

  /** One for each Secret, so that the Gateway may read no other. */
  private grants(): Fields[] {
    const { namespace: own, name: gateway } = this.gateway;
    const kindsBySecret = new Map<string, Set<string>>();
    for (const { certificate, owner } of this.byName.values()) {
      if (!certificate || certificate.startsWith(`${own}/`)) continue;
      kindsBySecret.set(
        certificate,
        (kindsBySecret.get(certificate) ?? new Set<string>()).add(this.ownerOf(owner).kind),
      );
    }
    return [...kindsBySecret].map(([secret, kinds]) => {
      const [namespace, name] = secret.split("/");
      return {
        apiVersion: `${GATEWAY_GROUP}/v1beta1`,
        kind: "ReferenceGrant",
        metadata: { name: `${gateway}-${name}`, namespace },
        spec: {
          from: [...kinds].map((kind) => ({ group: GATEWAY_GROUP, kind, namespace: own })),
          to: [{ group: "", kind: "Secret", name }],
        },
      };
    });
  }
}

function writeListener([name, { scheme, host, certificate, namespaces }]: [string, Listener]): object {
  const [namespace, secret] = certificate?.split("/") ?? [];
  const matchExpressions = [{ key: NAME_LABEL, operator: "In", values: [...namespaces].sort() }];
  return {
    name,
    protocol: scheme.toUpperCase(),
    port: scheme === "https" ? 443 : 80,
    hostname: host === ANY_HOST ? undefined : host,
    tls: certificate && { certificateRefs: [{ namespace, name: secret }] },
    allowedRoutes: { namespaces: { from: "Selector", selector: { matchExpressions } } },
  };
}
