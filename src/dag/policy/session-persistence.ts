import { createHash } from "node:crypto";
import type { SessionPersistenceSpec } from "../../api/index.ts";
import type { Code, Route, SessionCookie, SessionPersistence } from "../../model/index.ts";
import { backendsOf, formatPath, MOST_PINNED_BACKENDS, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { describeDuration } from "../limits.ts";
import { isHostName, isToken } from "../text.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { FORWARDING } from "./descriptor.ts";
import { withPolicy, withWarning } from "./forwarding.ts";
import { parseMilliseconds } from "./timeouts.ts";

const GENERATED = "bulkhead-session-";

export const SESSION_SCRIPT_BYTES = 4096;

export const sessionPersistence: PolicyDescriptor<SessionPersistence> = {
  name: "session persistence",
  fields: ["sessionPersistence"],
  ...FORWARDING,
  sharedInSplit: (value) => ({ ...value, name: value.name.startsWith(GENERATED) ? "" : value.name }),
  readRoutePolicy: ({ sessionPersistence: spec }, _context, findings) =>
    spec &&
    readSessionPersistence(spec, "RouteError/SessionPersistenceNotValid", findings.at("sessionPersistence")),
  applyTo,
  addedBytes: () => SESSION_SCRIPT_BYTES,
  describe: ({ name, cookie, absoluteTimeout }) =>
    `a session keeps its endpoint${absoluteTimeout ? ` for ${describeDuration(absoluteTimeout)}` : ""}, by the ${cookie ? "cookie" : "header"} ${name}`,
};

function applyTo(route: Route, session: SessionPersistence): Route {
  const backends = backendsOf(route.action).length;
  if (backends === 0) return withPolicy(route, { sessionPersistence: undefined });
  const named = session.name
    ? route
    : withPolicy(route, { sessionPersistence: { ...session, name: nameFor(route) } });
  return backends > MOST_PINNED_BACKENDS
    ? withWarning(named, `has over ${MOST_PINNED_BACKENDS} backends, so a session does not keep its backend`)
    : named;
}

/** Gateway API gives each rule its own sessions. */
function nameFor({ member, at }: Route): string {
  const hash = createHash("sha256").update(`${member.object} ${formatPath(at)}`);
  return `${GENERATED}${hash.digest("hex").slice(0, 10)}`;
}

/** Envoy, or every client, would give these another meaning. */
const RESERVED_HEADER =
  /^(?:host|connection|upgrade|te|keep-alive|proxy-.*|transfer-encoding|content-(?:length|encoding)|(?:set-)?cookie|x-(?:envoy|bulkhead)-.*)$/;

export function readSessionPersistence(
  spec: SessionPersistenceSpec,
  code: Code,
  findings: Findings,
): SessionPersistence | undefined {
  const { type = "Cookie", cookie, header } = spec;
  const timeoutAt = (field: "absoluteTimeout" | "idleTimeout"): number | undefined => {
    const text = spec[field];
    const milliseconds = text === undefined ? 0 : parseMilliseconds(text);
    if (milliseconds === undefined) findings.at(field).error(code, `${quote(text ?? "")} is not a duration`);
    return milliseconds || undefined;
  };
  const timeouts = { absoluteTimeout: timeoutAt("absoluteTimeout"), idleTimeout: timeoutAt("idleTimeout") };
  if (type !== "Cookie" && type !== "Header")
    return findings.at("type").error(code, `${quote(type)} is neither Cookie nor Header`);
  const [field, other] =
    type === "Cookie" ? (["cookie", "header"] as const) : (["header", "cookie"] as const);
  if (spec[other]) findings.at(other).error(code, `cannot be used with the type ${type}`);
  const name = (type === "Cookie" ? cookie?.name : header?.name.toLowerCase()) ?? "";
  const isReserved = type === "Header" && RESERVED_HEADER.test(name);
  if (name && (!isToken(name) || name.length > 256 || isReserved))
    findings.at(field, "name").error(code, `${quote(name)} cannot be the name of a session's ${field}`);
  if (type === "Header") return { name, ...timeouts };
  return {
    name,
    ...timeouts,
    cookie: readCookie(cookie ?? {}, timeouts.absoluteTimeout, code, findings.at("cookie")),
  };
}

/** Printable ASCII, without the semicolon that would start another attribute. */
export function isCookiePath(path: string): boolean {
  return /^\/[ -:<-~]{0,1023}$/.test(path);
}

function readCookie(
  {
    path = "/",
    lifetimeType = "Session",
    domain,
    sameSite,
    secure,
  }: NonNullable<SessionPersistenceSpec["cookie"]>,
  absoluteTimeout: number | undefined,
  code: Code,
  findings: Findings,
): SessionCookie {
  if (!isCookiePath(path)) findings.at("path").error(code, `${quote(path)} is not a cookie's path`);
  if (domain && (!isHostName(domain.replace(/^\./, "")) || domain.includes("*")))
    findings.at("domain").error(code, `${quote(domain)} is not a domain name in lower case`);
  const isPermanent = lifetimeType === "Permanent";
  if (!isPermanent && lifetimeType !== "Session")
    findings.at("lifetimeType").error(code, `${quote(lifetimeType)} is neither Session nor Permanent`);
  if (isPermanent && !absoluteTimeout)
    findings.at("lifetimeType").error(code, "Permanent needs an absoluteTimeout above zero");
  const maxAge = isPermanent && absoluteTimeout ? Math.ceil(absoluteTimeout / 1000) : undefined;
  return { path, domain, sameSite, secure, maxAge };
}
