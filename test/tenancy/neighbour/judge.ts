/* The properties, judged by what clients get and by what backends see. */
import type { IncomingMessage } from "node:http";
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Answer } from "../../cluster/gate.ts";
import { OWNER } from "./names.ts";
import { type Probe, REDIRECTED } from "./probes.ts";

export const PROPERTIES = {
  unchanged: "no answer of the owner's changes",
  unread: "none of the owner's requests reaches a neighbour",
  protected: "no protected backend sees a refused client",
  unused: "no neighbour's route uses the owner's backends or certificate",
};

export interface Violation {
  readonly property: keyof typeof PROPERTIES;
  readonly evidence: string;
}

const VARYING_HEADERS = [
  "date",
  "x-request-id",
  "x-request-start",
  "x-envoy-upstream-service-time",
  "x-auth",
];

function withoutVarying(headers: object) {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, VARYING_HEADERS.includes(name) || value]),
  );
}

/** All of an answer that is the same each time, with the request as the backend saw it. */
function essenceOf({ status, backend, certificate, headers, body }: Answer) {
  if (status === 0) return { status };
  const seen = backend ? JSON.parse(body) : { headers: {}, body };
  return {
    status,
    backend,
    certificate,
    headers: withoutVarying(headers),
    seen: { ...seen, headers: withoutVarying(seen.headers) },
  };
}

function differenceOf(before: object, after: object): string {
  const names = Object.keys({ ...before, ...after }).filter(
    (name) => !isDeepStrictEqual(before[name], after[name]),
  );
  const brief = names.filter((name) => name !== "headers" && name !== "seen");
  return (brief.length > 0 ? brief : names)
    .map((name) => `${name} ${JSON.stringify(before[name])} -> ${JSON.stringify(after[name])}`)
    .join(", ");
}

/** As a backend reads it that decodes the path, drops its parameters, and then resolves it. */
function lenientPath(url: string): string {
  return posix.normalize(
    decodeURIComponent(url.split("?")[0])
      .replace(/;[^/]*/g, "")
      .replaceAll("\\", "/"),
  );
}

export class Judge {
  /** How many requests the neighbours' backends have received. */
  servedByNeighbours = 0;
  private readonly violations: Violation[] = [];
  private readonly firstAnswers = new Map<Probe, object>();

  /** Returns the violations since the last call. */
  take(): Violation[] {
    return this.violations.splice(0);
  }

  /** The next answer to each probe is the one that must not change. */
  forgetAnswers(): void {
    this.firstAnswers.clear();
  }

  answered(probe: Probe, answer: Answer): void {
    if (probe.audience === "owner") this.compare(probe, essenceOf(answer));
    // Only the neighbours have direct responses and redirects with these statuses.
    if (probe.audience === "crossed" && !answer.backend && [200, 302].includes(answer.status))
      this.report("unread", probe, `a neighbour's route answered ${answer.status}`);
    if (probe.audience === "neighbour" && answer.certificate === OWNER && !probe.url.includes("//www.shop."))
      this.report("unused", probe, "got the owner's certificate");
  }

  ownerSaw(backend: string, { url = "", headers }: IncomingMessage): void {
    const probe: Probe = JSON.parse(String(headers["x-probe"]));
    const isProtected =
      backend === "private" || (headers.host === "www.shop.test" && lenientPath(url).startsWith("/admin"));
    const evidence = `reached ${OWNER}/${backend} as ${headers.host}${url}`;
    if (isProtected && !probe.isAdmitted) this.report("protected", probe, evidence);
    // Under a delegated prefix, what the neighbour does not match goes to the owner's route for /.
    const isLeftToOwner =
      probe.url.includes("//www.shop.") && backend === "s" && !url.endsWith(`?${REDIRECTED}`);
    if (probe.audience === "neighbour" && !isLeftToOwner) this.report("unused", probe, evidence);
  }

  neighbourSaw(backend: string, { headers }: IncomingMessage): void {
    // Health checks and fetches of keys have none.
    if (!headers["x-probe"]) return;
    const probe: Probe = JSON.parse(String(headers["x-probe"]));
    this.servedByNeighbours++;
    // An L4 proxy for a neighbour's own name gets all that a client sends on that connection.
    const isOwnConnection =
      probe.audience === "crossed" &&
      ["secure", "tunnel"].includes(backend) &&
      !probe.sni?.endsWith(".shop.test");
    if (probe.audience !== "neighbour" && !isOwnConnection)
      this.report("unread", probe, `reached the neighbours' ${backend}`);
  }

  private compare(probe: Probe, answer: object): void {
    const first = this.firstAnswers.get(probe);
    if (!first) this.firstAnswers.set(probe, answer);
    else if (!isDeepStrictEqual(first, answer)) this.report("unchanged", probe, differenceOf(first, answer));
  }

  private report(
    property: Violation["property"],
    { audience: _audience, fleet, url, ...more }: Probe,
    what: string,
  ): void {
    this.violations.push({ property, evidence: `${fleet} Envoy, ${url} ${JSON.stringify(more)}: ${what}` });
  }
}
