/*
 * What ingress-nginx's annotations ask of a host's TLS. There they hold for every path of the host. Here the handshake
 * is for one namespace to decide, and each namespace's client certificates are demanded on its own paths only.
 */
import { dequal } from "dequal";
import type {
  ClientCertificate,
  ClientValidation,
  FieldPath,
  Host,
  Https,
  Termination,
  TreeNode,
} from "../../model/index.ts";
import { ANY_HOST, describeObject, warning } from "../../model/index.ts";
import { Invalid } from "../policy/layer.ts";
import { compareAge } from "./age.ts";
import type { IngressOnHost } from "./ingresses.ts";
import { namespaceOf } from "./members.ts";

export interface ClientsOption {
  readonly at: FieldPath;
  readonly validation: ClientValidation;
  readonly policy: ClientCertificate;
}

export interface CiphersOption {
  readonly at: FieldPath;
  readonly handshake: Omit<Handshake, "clientValidation">;
}

export type Handshake = Pick<Termination, "clientValidation" | "cipherSuites" | "prefersClientCiphers">;

export interface IngressTlsOptions {
  readonly handshake: Handshake | undefined;
  /** By namespace. */
  readonly certificates: ReadonlyMap<string, ClientCertificate | Invalid>;
  readonly warnings: readonly TreeNode[];
}

const NONE: IngressTlsOptions = { handshake: undefined, certificates: new Map(), warnings: [] };

function askingAmong(ingresses: readonly IngressOnHost[]): IngressOnHost[] {
  return ingresses
    .filter(({ nginx, isOnlyForAcme }) => (nginx?.clients ?? nginx?.ciphers) && !isOnlyForAcme)
    .sort((a, b) => compareAge(a.member, b.member));
}

/**
 * The namespace whose Ingress has the host's certificate, or is its oldest. Undefined where no Ingress decides: on an
 * HTTPProxy's host with no certificate of theirs, and on the host for every name, whose filter chain is shared.
 */
export function tlsDecider(
  { name, members }: Host,
  ofIngresses: Https | undefined,
  [oldest]: readonly IngressOnHost[],
): string | undefined {
  const hasDefaultCertificate = oldest?.nginx && members.length === 0;
  const decider = ofIngresses ?? (hasDefaultCertificate ? oldest : undefined);
  return decider && name !== ANY_HOST ? namespaceOf(decider.member) : undefined;
}

export function withHandshake(https: Https | undefined, handshake: Handshake | undefined): Https | undefined {
  return https?.termination && handshake
    ? { ...https, termination: { ...https.termination, ...handshake } }
    : https;
}

/** What the host's termination gains. */
export function handshakeOf(
  ingresses: readonly IngressOnHost[],
  decider: string | undefined,
): Handshake | undefined {
  const options = askingAmong(ingresses).flatMap(
    ({ member, nginx }) => (namespaceOf(member) === decider && nginx) || [],
  );
  const clientValidation = options.find(({ clients }) => clients)?.clients?.validation;
  const ciphers = options.find((one) => one.ciphers)?.ciphers?.handshake;
  return options.length > 0 ? { ...(clientValidation && { clientValidation }), ...ciphers } : undefined;
}

export function tlsOptionsOf(
  ingresses: readonly IngressOnHost[],
  decider: string | undefined,
): IngressTlsOptions {
  const asking = askingAmong(ingresses);
  if (asking.length === 0) return NONE;
  const handshake = handshakeOf(asking, decider);
  const firsts = new Map<string, IngressOnHost>();
  for (const one of asking.toReversed()) if (one.nginx?.clients) firsts.set(namespaceOf(one.member), one);
  return {
    handshake,
    certificates: new Map(
      [...firsts].map(([namespace, one]) => [namespace, certificateOf(one, handshake?.clientValidation)]),
    ),
    warnings: [
      ...clientWarnings(ingresses, firsts),
      ...asking.flatMap((one) => unusedCiphers(one, handshake)),
    ],
  };
}

function certificateOf(
  { member, nginx }: IngressOnHost,
  ofHost: ClientValidation | undefined,
): ClientCertificate | Invalid {
  const policy = nginx?.clients?.policy;
  if (policy && policy.trust === ofHost?.trust) return policy;
  return new Invalid(
    `answers 503, because ${describeObject(member.object)} has auth-tls-secret, and does not decide the TLS of this host; give it a host of its own`,
    "IngressError/UnsupportedAccessControl",
  );
}

function differing({ member }: IngressOnHost, at: FieldPath, message: string): TreeNode {
  return {
    member,
    at,
    verdict: "serving",
    problems: [warning("IngressError/AnnotationDiffers", at, message)],
  };
}

/** `firsts` has each namespace's oldest Ingress that asks for client certificates. */
function clientWarnings(
  ingresses: readonly IngressOnHost[],
  firsts: ReadonlyMap<string, IngressOnHost>,
): TreeNode[] {
  const [asking] = firsts.values();
  const open = ingresses.find(({ member }) => !firsts.has(namespaceOf(member)));
  return ingresses.flatMap((one) => {
    const [first, own] = [firsts.get(namespaceOf(one.member)), one.nginx?.clients];
    if (!first && asking) {
      const message = `needs no client certificate: in ingress-nginx the auth-tls-secret of ${describeObject(asking.member.object)} would hold for this namespace's paths too`;
      return differing(one, ["spec"], message);
    }
    if (!first || !own) return [];
    if (!dequal(own.policy, first.nginx?.clients?.policy))
      return differing(one, own.at, `is not used: the older ${describeObject(first.member.object)} decides`);
    const message =
      open &&
      `does not protect other namespaces' paths, such as those of ${describeObject(open.member.object)}`;
    return message ? differing(one, own.at, message) : [];
  });
}

function unusedCiphers(one: IngressOnHost, { clientValidation: _, ...used }: Handshake = {}): TreeNode[] {
  const own = one.nginx?.ciphers;
  if (!own || dequal(own.handshake, used)) return [];
  return [differing(one, own.at, "is not used, because another object decides the TLS of the host")];
}
