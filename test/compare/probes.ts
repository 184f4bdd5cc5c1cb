import type { KubeObject } from "../cluster/api.ts";
import type { Gate } from "../cluster/gate.ts";

export interface Probe {
  readonly url: string;
  readonly options?: Parameters<Gate["request"]>[1];
}

/** Every value of a field of this name, at any depth. */
export function valuesOf(value: unknown, field: string) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, member]) => [
    ...(name === field ? [member] : []),
    ...valuesOf(member, field),
  ]);
}

/** Each host, on both schemes, with the paths that the objects name, joined and extended, and with each header that they test. */
export function probesFor(objects: readonly KubeObject[]): Probe[] {
  const unique = (values) => [...new Set<string>(values)];
  const rules = valuesOf(objects, "rules").flat();
  const hosts = unique([...valuesOf(objects, "fqdn"), ...rules.map(({ host = "any.test" }) => host)]).map(
    (host) => host.replace("*", "x"),
  );
  const written = unique(["prefix", "exact", "path"].flatMap((field) => valuesOf(objects, field))).filter(
    (path) => /^\/[\w/.-]*$/.test(path),
  );
  const included = valuesOf(valuesOf(objects, "includes"), "prefix");
  const joined = ["", ...included].flatMap((above) => ["", ...written].map((path) => above + path));
  const paths = unique(
    joined.flatMap((path) => ["", "/", "x", "/x?q=1"].map((end) => `/${path}${end}`.replace(/\/+/g, "/"))),
  );
  const tests = valuesOf(objects, "header").map(({ name, exact, contains, notexact, notcontains }) =>
    JSON.stringify({ [name]: exact ?? contains ?? notexact ?? notcontains ?? "1" }),
  );
  const headerSets = unique(["{}", ...tests]).map((headers) => JSON.parse(headers));
  const schemes = valuesOf(objects, "tls").some(Boolean) ? ["http", "https"] : ["http"];
  return hosts.flatMap((host) =>
    schemes.flatMap((scheme) =>
      paths.flatMap((path) =>
        headerSets.map((headers) => ({ url: `${scheme}://${host}${path}`, options: { headers } })),
      ),
    ),
  );
}

/** A header's value, without times, ports that the kernel chose, TLS session IDs and the Envoy's own address. */
function steady(name: string, value, { address }: Gate) {
  if (/x-request-start|service-time|grpc-message/.test(name)) return String(value).replace(/\d+/g, "0");
  if (name === "x-var-downstream-tls-session-id") return "an ID";
  return name.startsWith("x-var-") ? value.replaceAll(address, "envoy").replace(/:\d{5}$/, ":port") : value;
}

/** All that the client and the backend saw, without what differs from one request to the next. */
export async function observe(gate: Gate, { url, options }: Probe): Promise<string> {
  const { status, headers, body, certificate, backend } = await gate.request(url, {
    ...options,
    headers: { "x-request-id": "fixed", ...options?.headers },
  });
  // The body of a 421 is a deliberate difference.
  if (status === 0 || status === 421) return JSON.stringify({ status });
  const { date: _now, "set-cookie": cookies, ...rest } = headers;
  const { headers: received = {}, ...request } =
    backend && !headers["content-encoding"] && body ? JSON.parse(body) : {};
  const named = (prefix, fields) =>
    Object.entries(fields).map(([name, value]) => [`${prefix} ${name}`, steady(name, value, gate)]);
  const sorted = cookies?.map((cookie) =>
    cookie
      .replace(/Affinity="\w+"/, "Affinity")
      .split(/; */)
      .sort()
      .join("; "),
  );
  return JSON.stringify(
    Object.fromEntries(
      [
        ...Object.entries({
          status,
          certificate,
          cookies: sorted,
          body: backend || headers["content-encoding"] ? undefined : body,
          ...request,
        }),
        ...named("answer", rest),
        ...named("request", received),
      ].sort(),
    ),
  );
}

export function describeDifference(
  { url, options }: Probe,
  ours: readonly string[],
  theirs: readonly string[],
): string {
  const [a, b] = [
    ours.find((one) => !theirs.includes(one)) ?? ours[0],
    theirs.find((one) => !ours.includes(one)) ?? theirs[0],
  ].map((text) => JSON.parse(text));
  const fields = Object.keys({ ...a, ...b }).filter((field) => String(a[field]) !== String(b[field]));
  const lines = (a.status === b.status ? fields : ["status"]).map(
    (field) => `    ${field}: Bulkhead ${JSON.stringify(a[field])}, Contour ${JSON.stringify(b[field])}`,
  );
  return [`  ${options?.method ?? "GET"} ${url} ${JSON.stringify(options?.headers ?? {})}`, ...lines].join(
    "\n",
  );
}
