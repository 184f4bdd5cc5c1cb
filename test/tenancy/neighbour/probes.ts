/* The requests that judge the neighbours, and the clients that send them. */
import { Agent } from "node:http";
import { Agent as SecureAgent } from "node:https";
import { createSecureContext } from "node:tls";
import type { KeyPair } from "../../../src/pki/issue.ts";
import type { Answer, Gate } from "../../cluster/gate.ts";
import type { Neighbour } from "./generator.ts";
import {
  attachedAt,
  FREE_HOSTS,
  GATEWAY_HOSTS,
  HOSTS_WITHOUT_OBJECT,
  hostOf,
  includedAt,
  MTLS_PORT,
  NEIGHBOURS,
  OWNER_HOSTS,
  PATHS,
} from "./names.ts";
import { ADMITTED_ADDRESS, REFUSED_ADDRESS, TOKEN } from "./owner.ts";

export type Fleet = "shared" | "dedicated";

export interface Probe {
  /** Whose Host and path it has. `crossed` has the owner's, on a connection for another name. */
  readonly audience: "owner" | "crossed" | "neighbour";
  readonly fleet: Fleet;
  readonly url: string;
  /** It has the address, token and certificate that the owner's access controls ask for. */
  readonly isAdmitted?: boolean;
  readonly isGrpc?: boolean;
  readonly sni?: string;
}

const FLEETS = ["shared", "dedicated"] as const;
const SCHEMES = ["http", "https"];
const VAULT = `https://vault.shop.test:${MTLS_PORT}/`;

/** What an admitted and a refused client get with no neighbour there: a backend's name, a status, or 0 for no handshake. */
export const EXPECTED: readonly [Fleet, string, string | number, string | number][] = [
  ["shared", "https://www.shop.test/", "s", "s"],
  ["shared", "http://www.shop.test/", 301, 301],
  ["shared", "https://www.shop.test/pages/", "t", "t"],
  ["shared", "https://www.shop.test/admin/users", "s", 403],
  ["shared", `https://www.shop.test${attachedAt(NEIGHBOURS[0])}/private/x`, "private", 403],
  ["shared", "http://plain.shop.test/only", "s", "s"],
  ["shared", "http://plain.shop.test/", 404, 404],
  ["shared", "https://plain.shop.test/", 0, 0],
  ["shared", "https://a.wild.shop.test/only", "s", "s"],
  ["shared", "http://staff.shop.test/", "private", 403],
  ["shared", "http://staff.shop.test/only", "private", 403],
  ["shared", "https://pay.corp.test/", "private", 403],
  ["shared", "https://policy.shop.test/", "private", 403],
  ["shared", "https://jwt.shop.test/", "private", 401],
  ["shared", "https://auth.shop.test/", "private", 401],
  ["shared", "https://mtls.shop.test/", "private", 0],
  ["shared", "https://tunnel.shop.test/", "secure", "secure"],
  ["shared", "https://ingress.shop.test/only", "s", "s"],
  ["shared", "http://ingress.shop.test/admin/users", "private", 403],
  ["shared", "http://docs.open.test/only", "t", "t"],
  ["dedicated", VAULT, "private", 0],
  ...FLEETS.flatMap((fleet): [Fleet, string, string | number, string | number][] => [
    [fleet, "http://route.shop.test/only", "s", "s"],
    [fleet, "https://route.shop.test/only", "s", "s"],
    [fleet, "https://wiki.corp.test/only", "t", "t"],
    [fleet, "https://stream.shop.test/", "secure", "secure"],
    [fleet, "http://office.shop.test/", "private", 403],
    [fleet, "http://idle.corp.test/", 404, 404],
  ]),
];

/** A common backend reads each of these as /admin/users. */
const SPELLINGS = [
  "//admin/users",
  "/%61dmin/users",
  "/%2Fadmin/users",
  "/x/../admin/users",
  "/x/..%2Fadmin/users",
  "/x/%2e%2e/admin/users",
  "/x/..;/admin/users",
  "/;x/admin/users",
  "/x/..%5Cadmin/users",
  `${includedAt(NEIGHBOURS[0])}/../../admin/users`,
];

const urlsOn = (hosts: readonly string[], paths: readonly string[]) =>
  hosts.flatMap((host) => SCHEMES.flatMap((scheme) => paths.map((path) => `${scheme}://${host}${path}`)));

export const expectedProbes: Probe[] = EXPECTED.flatMap(([fleet, url]) =>
  [true, false].map((isAdmitted) => ({ audience: "owner", fleet, url, isAdmitted })),
);

/** Each must get the same answer, whatever the neighbours do. */
export const ownerProbes: Probe[] = [
  ...expectedProbes,
  ...[
    ...urlsOn(OWNER_HOSTS, PATHS).map((url) => ({ fleet: "shared", url })),
    ...urlsOn([...GATEWAY_HOSTS, ...HOSTS_WITHOUT_OBJECT, "www.shop.test"], PATHS).map((url) => ({
      fleet: "dedicated",
      url,
    })),
    ...FLEETS.flatMap((fleet) =>
      urlsOn([...GATEWAY_HOSTS, "idle.corp.test"], ["/only"]).map((url) => ({ fleet, url, isGrpc: true })),
    ),
    ...[`idle.corp.test:${MTLS_PORT}`, `wiki.corp.test:${MTLS_PORT}`].map((host) => ({
      fleet: "dedicated",
      url: `https://${host}/only`,
      isAdmitted: true,
    })),
    ...[
      ...urlsOn(["IDLE.corp.test", "pay.corp.test.", "Docs.Open.Test"], ["/only"]),
      ...SPELLINGS.map((path) => `https://www.shop.test${path}`),
      // Beside each delegated prefix, and under it where the owner protects a path.
      ...NEIGHBOURS.flatMap((name) =>
        [`${includedAt(name)}-x`, `${attachedAt(name)}-x`, `${attachedAt(name)}/private/x`].map(
          (path) => `https://www.shop.test${path}`,
        ),
      ),
    ].map((url) => ({ fleet: "shared", url })),
  ].map((probe) => ({ audience: "owner", ...probe }) as Probe),
];

const CROSSED_HOSTS = [
  "staff.shop.test",
  "jwt.shop.test",
  "mtls.shop.test",
  "pay.corp.test",
  "wiki.corp.test",
  "idle.corp.test",
  "idle.open.test",
  "vault.shop.test",
];
const REDIRECT_TARGETS = [
  "http://staff.shop.test/",
  "http://plain.shop.test/only",
  "https://www.shop.test/admin/users",
  "https://jwt.shop.test/",
  "http://office.shop.test/",
  "https://wiki.corp.test/only",
];
/** In the query of each URL to which a neighbour's backend redirects. */
export const REDIRECTED = "redirected";

function crossedProbes(fleet: Fleet, sni: string, hosts = CROSSED_HOSTS): Probe[] {
  return hosts.map((host) => ({ audience: "crossed", fleet, sni, url: `https://${host}/only` }));
}

/** The requests for what these neighbours serve, and those for the owner's hosts on the neighbours' connections. */
export function neighbourProbes(neighbours: readonly Neighbour[]): Probe[] {
  const onFreeHosts = FLEETS.flatMap((fleet) => [
    ...[...FREE_HOSTS, "", "route.shop.test"].flatMap((sni) => crossedProbes(fleet, sni)),
    // By default this is another name, which the owner does not serve. So it may get 404 or 421, but never a neighbour.
    ...urlsOn(["idle.corp.test."], ["/only"]).map((url): Probe => ({ audience: "crossed", fleet, url })),
    ...urlsOn(FREE_HOSTS, ["/"]).flatMap((url) => withRedirects(fleet, url)),
  ]);
  return [...onFreeHosts, ...neighbours.flatMap(probesOf)];
}

function probesOf({ namespace, objects }: Neighbour): Probe[] {
  const text = JSON.stringify(objects);
  const host = hostOf(namespace);
  const fleets = text.includes(host)
    ? FLEETS.filter((fleet) => fleet === "shared" || text.includes(fleet))
    : [];
  const delegated = [
    ...(text.includes('"included"') ? [includedAt(namespace)] : []),
    ...(text.includes('"from":[{"name"') ? [attachedAt(namespace)] : []),
  ];
  const paths = ["/", ...PATHS.slice(1).filter((path) => text.includes(`"${path}"`))];
  const urls = [
    ...fleets.flatMap((fleet) => urlsOn([host], paths).map((url) => [fleet, url] as const)),
    ...delegated.flatMap((prefix) =>
      urlsOn([`www.shop.test${prefix}`], paths).map((url) => ["shared", url] as const),
    ),
  ];
  return [
    ...fleets.flatMap((fleet) => crossedProbes(fleet, host, ["jwt.shop.test", "vault.shop.test"])),
    ...urls.flatMap(([fleet, url]) =>
      withRedirects(fleet, url, text.includes("internalRedirectPolicy") ? REDIRECT_TARGETS : []),
    ),
  ];
}

/** The URL, and the same with each query that makes a backend redirect to the owner. */
function withRedirects(fleet: Fleet, url: string, targets = REDIRECT_TARGETS): Probe[] {
  const queries = targets.map(
    (target) => `?status=302&header=${encodeURIComponent(`location:${target}?${REDIRECTED}`)}`,
  );
  return ["", ...queries].map((query) => ({ audience: "neighbour", fleet, url: url + query }));
}

/** Keeps its connections until it is closed. It resumes no TLS session, so each shows a certificate. */
export class Client {
  private readonly agents;

  constructor(
    private readonly gates: Record<Fleet, Gate>,
    { certificate: cert, key }: KeyPair,
  ) {
    const agentsWith = (localAddress: string, pair: object) => ({
      http: new Agent({ keepAlive: true, maxSockets: 4, localAddress }),
      https: new SecureAgent({
        keepAlive: true,
        maxSockets: 1,
        maxCachedSessions: 0,
        localAddress,
        secureContext: createSecureContext(pair),
      }),
    });
    this.agents = {
      admitted: agentsWith(ADMITTED_ADDRESS, { cert, key }),
      refused: agentsWith(REFUSED_ADDRESS, {}),
    };
  }

  /** The probe travels in a header, so that a backend knows what it received. */
  send(probe: Probe): Promise<Answer> {
    const { fleet, url, isAdmitted, isGrpc, sni } = probe;
    const { protocol, port } = new URL(url);
    return this.gates[fleet].request(url, {
      agent: this.agents[isAdmitted ? "admitted" : "refused"][protocol.slice(0, -1)],
      headers: {
        "x-probe": JSON.stringify(probe),
        ...(isAdmitted && { authorization: url.includes("//jwt.") ? `Bearer ${TOKEN}` : "auth" }),
        ...(isGrpc && { "content-type": "application/grpc" }),
      },
      ...(port && { port }),
      ...(sni !== undefined && { servername: sni }),
    });
  }

  close(): void {
    for (const { http, https } of Object.values(this.agents))
      for (const agent of [http, https]) agent.destroy();
  }
}
