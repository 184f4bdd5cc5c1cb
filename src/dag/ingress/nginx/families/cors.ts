import { RE2JS } from "re2js";
import type { Cors, HeaderEdits, HeaderValue, Route } from "../../../../model/index.ts";
import { matchingRegex, quote, sortTests } from "../../../../model/index.ts";
import { regexFault } from "../../../text.ts";
import { answering } from "../answers.ts";
import { exact, type Family } from "../family.ts";
import { editingHeaders } from "../headers.ts";
import type { AnnotationReader } from "../reader.ts";

const ORIGINS = "cors-allow-origin";
const METHODS = "GET, PUT, POST, DELETE, PATCH, OPTIONS";
const HEADERS =
  "DNT,Keep-Alive,User-Agent,X-Requested-With,If-Modified-Since,Cache-Control,Content-Type,Range,Authorization";

export const cors: Family = {
  rows: {
    "enable-cors": exact(
      "Answers OPTIONS from an allowed origin with 204, before any access control, and marks other responses.",
    ),
    [ORIGINS]: exact(
      "`*` by default, or origins, where `*.` is one label. One that is malformed allows nobody.",
    ),
    "cors-allow-credentials": exact("`true` by default."),
    "cors-allow-methods": exact("The methods that a preflight is told."),
    "cors-allow-headers": exact("The request headers that a preflight is told."),
    "cors-expose-headers": exact("The response headers that scripts may read."),
    "cors-max-age": exact("Seconds for which a browser may remember a preflight."),
  },
  parse(annotations) {
    if (!annotations.flag("enable-cors")) return undefined;
    const [origins, values] = [readOrigins(annotations), readValues(annotations)];
    if (origins === undefined) return undefined;
    const isAny = origins === "*";
    const response = headersOf(isAny ? [{ text: "*" }] : [{ variable: "REQ(origin)" }], values);
    return {
      // Envoy's filter would echo the origin in place of the `*`, and only if the request had one.
      policy: isAny ? { headers: { response } } : { cors: forOrigins(origins, values) },
      editRoute: (route) => [
        editingHeaders(preflightOf(route, isAny ? undefined : origins), { response }),
        route,
      ],
    };
  },
};

const ORIGIN = /^([a-z][-+.a-z0-9]*:\/\/)(\*\.)?([-.a-z0-9]+(?::\d+)?)$/i;

/** Returns `*`, a regex, or undefined if no origin is allowed. */
function readOrigins(annotations: AnnotationReader): string | undefined {
  const written = annotations.list(ORIGINS);
  if (!annotations.text(ORIGINS) || written.includes("*")) return "*";
  const regexes = written.flatMap((origin) => {
    const [, scheme, wildcard, host] = ORIGIN.exec(origin) ?? [];
    if (scheme && host) return `${RE2JS.quote(scheme)}${wildcard ? "[-a-z0-9]+\\." : ""}${RE2JS.quote(host)}`;
    if (origin === "null") return origin;
    return (
      annotations.differs(
        ORIGINS,
        `${quote(origin)} is not an origin, so it allows nobody. ingress-nginx would allow everybody`,
      ) ?? []
    );
  });
  const regex = `(?i)${regexes.join("|")}`;
  const fault = regexFault(regex);
  if (fault) return annotations.differs(ORIGINS, `allows nobody, because ${fault}`);
  return regexes.length > 0 ? regex : undefined;
}

interface Values {
  readonly credentials: boolean;
  readonly methods: string;
  readonly headers: string;
  readonly exposed: string | undefined;
  readonly maxAge: number;
}

function readValues(annotations: AnnotationReader): Values {
  return {
    credentials: annotations.flag("cors-allow-credentials", true),
    methods:
      annotations.matching("cors-allow-methods", /^[A-Za-z][A-Za-z, ]{0,4095}$/, "a list of methods") ??
      METHODS,
    headers:
      annotations.matching("cors-allow-headers", /^[-\w][-\w, ]{0,4095}$/, "a list of header names") ??
      HEADERS,
    exposed: annotations.matching(
      "cors-expose-headers",
      /^[-\w*][-\w*, ]{0,4095}$/,
      "a list of header names",
    ),
    maxAge: annotations.integer("cors-max-age") ?? 1_728_000,
  };
}

function headersOf(
  origin: HeaderValue,
  { credentials, methods, headers, exposed, maxAge }: Values,
): HeaderEdits {
  const texts = {
    "allow-credentials": credentials ? "true" : undefined,
    "allow-methods": methods,
    "allow-headers": headers,
    "expose-headers": exposed,
    "max-age": String(maxAge),
  };
  const others = Object.entries(texts).flatMap(([name, text]) =>
    text ? { name: `access-control-${name}`, value: [{ text }] } : [],
  );
  return { set: [{ name: "access-control-allow-origin", value: origin }, ...others], remove: [] };
}

/** Preflights have a route of their own, so this only marks other responses. */
function forOrigins(regex: string, { credentials, exposed }: Values): Cors {
  return {
    allowOrigins: [{ regex }],
    allowMethods: [],
    allowHeaders: [],
    exposeHeaders: exposed ? [exposed] : [],
    allowCredentials: credentials,
    maxAgeSeconds: undefined,
    forwardNotMatchingPreflights: true,
  };
}

/** nginx takes any OPTIONS for a preflight. */
function preflightOf(route: Route, origins: string | undefined): Route {
  const { cors: _, ...policy } = route.policy;
  const tests = [matchingRegex(":method", "OPTIONS"), ...(origins ? [matchingRegex("origin", origins)] : [])];
  const match = { ...route.match, headers: sortTests([...route.match.headers, ...tests]) };
  return answering({ ...route, match, policy, isAlias: true }, { kind: "respond", status: 204 });
}
