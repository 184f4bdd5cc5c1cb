/* Sends a scenario's requests, and says how each answer differs from the expected one. */
import type { Envoy } from "../cluster/envoy.ts";
import { ECHO } from "./pods.ts";
import type { Place, Request, Scenario } from "./scenario.ts";

export interface Result {
  readonly request: Request;
  /** The whole answer, in the shape of an expected one. */
  readonly got: Record<string, unknown>;
  readonly mismatches: readonly string[];
}

interface Session {
  cookie?: string;
  pod?: string;
}

export async function replay(scenario: Scenario, envoy: Envoy, place: Place): Promise<Result[]> {
  const session: Session = {};
  const results: Result[] = [];
  for (const request of scenario.requests) {
    const tries: Result[] = [];
    for (let sent = 0; sent < (request.times ?? 1); sent++) {
      const got = await send(request, scenario, envoy, place, session);
      tries.push({ request, got, mismatches: mismatchesOf(request.answer, got) });
    }
    results.push(
      tries.find(({ mismatches }) => (mismatches.length === 0) === Boolean(request.atLeastOnce)) ?? tries[0],
    );
  }
  return results;
}

async function send(
  request: Request,
  { services = {} }: Scenario,
  envoy: Envoy,
  place: Place,
  session: Session,
) {
  const { url, method, bytes, chunked, sni } = request;
  const asked = (): Record<string, unknown>[] =>
    Object.keys(services).flatMap((name) => (services[name].auth ? place.seen[name] : []));
  const earlier = new Set(asked());
  const client = place.certificates[request.clientCertificate];
  const { status, headers, body, certificate } = await envoy.request(url, {
    method,
    localAddress: request.from,
    signal: AbortSignal.timeout(60_000),
    body: bytes === undefined ? undefined : "x".repeat(bytes),
    ...(sni !== undefined && { servername: sni }),
    ...(client && { cert: client.certificate, key: client.key }),
    headers: {
      // Otherwise Envoy closes the connection on an early answer, and the client may lose that while it still sends.
      connection: "keep-alive",
      ...(bytes !== undefined &&
        (chunked ? { "transfer-encoding": "chunked" } : { "content-length": bytes })),
      ...(request.sendCookie && session.cookie && { cookie: session.cookie }),
      ...request.headers,
    },
  });
  const echo = headers[ECHO] ? JSON.parse(Buffer.from(String(headers[ECHO]), "base64").toString()) : {};
  const [cookie] = headers["set-cookie"] ?? [];
  if (cookie) Object.assign(session, { cookie: cookie.split(";")[0], pod: echo.pod });
  return {
    status,
    body,
    headers,
    backend: echo.service,
    backendSaw: echo.seen ?? {},
    authSaw: asked().findLast((one) => !earlier.has(one)) ?? {},
    location:
      headers.location && URL.canParse(headers.location, url)
        ? new URL(headers.location, url).href
        : headers.location,
    cookie: cookie && describeCookie(cookie),
    samePod: echo.pod !== undefined && echo.pod === session.pod,
    certificate: certificate && (certificate in place.certificates ? certificate : "default"),
  };
}

/** Its name and sorted attributes, such as `route; expires=*; httponly; path=/`. */
function describeCookie(cookie: string): string {
  const [pair, ...attributes] = cookie.split(/;\s*/).filter(Boolean);
  const described = attributes.map((attribute) =>
    attribute.replace(/^[^=]*/, (name) => name.toLowerCase()).replace(/^expires=.*/, "expires=*"),
  );
  return [pair.split("=")[0], ...described.sort()].join("; ");
}

export function mismatchesOf(expected: object, got: object, prefix = ""): string[] {
  return Object.entries(expected).flatMap(([key, wanted]) => {
    const value = got[key];
    if (wanted !== null && typeof wanted === "object" && !(wanted instanceof RegExp))
      return mismatchesOf(wanted, value ?? {}, `${key}.`);
    return isEqual(key, wanted, value) ? [] : `${prefix}${key} is ${JSON.stringify(value)}, not ${wanted}`;
  });
}

function isEqual(key: string, wanted: unknown, value: unknown): boolean {
  if (value === undefined || wanted === null) return value === undefined && wanted === null;
  if (wanted instanceof RegExp) return wanted.test(String(value));
  // For CORS a star is itself a value.
  return (wanted === "*" && !key.startsWith("access-control-")) || String(wanted) === String(value);
}
