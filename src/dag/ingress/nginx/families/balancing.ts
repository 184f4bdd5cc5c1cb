import type { HashPolicy, LoadBalancer, SessionPersistence } from "../../../../model/index.ts";
import { isCookiePath } from "../../../policy/session-persistence.ts";
import { exact, type Family, notServed, rough, unlessOff } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";
import { tokensOf } from "../variables.ts";

const HASH_BY = "upstream-hash-by";
const OWN_PATHS = "It applies to this Ingress's paths, and not to others with the same Service.";

export const balancing: Family = {
  rows: {
    "load-balance": rough(
      "`round_robin` or `ewma`.",
      `\`ewma\` picks the Pod with fewer requests under way. ${OWN_PATHS}`,
      {
        isOn: (value) => value !== "round_robin",
      },
    ),
    [HASH_BY]: rough(
      "Picks the Pod by a hash of `$request_uri`, `$uri`, `$host`, `$remote_addr`, `$http_*`, `$cookie_*` or `$arg_*`.",
      `A key may get another Pod than before, and a request with none of the values gets any. ${OWN_PATHS}`,
    ),
    "upstream-hash-by-subset": notServed("Each key gets one Pod", { isOn: unlessOff }),
    "upstream-hash-by-subset-size": notServed("Each key gets one Pod"),
    affinity: rough(
      "`cookie` keeps each client on one Pod.",
      "A cookie that ingress-nginx set starts a new session, once.",
    ),
    "affinity-mode": rough(
      "`persistent` or `balanced`.",
      "New Pods take over no sessions, as under `persistent`.",
      {
        isOn: (value) => value !== "persistent",
      },
    ),
    "session-cookie-name": exact("INGRESSCOOKIE by default."),
    "session-cookie-path": exact("The Ingress's path by default."),
    "session-cookie-domain": exact("The cookie's Domain."),
    "session-cookie-samesite": exact("The cookie's SameSite."),
    "session-cookie-max-age": exact("The cookie's Max-Age."),
    "session-cookie-expires": exact("Seconds until the cookie's Expires."),
    "session-cookie-secure": exact("Makes the cookie Secure on plain HTTP too."),
    "session-cookie-change-on-failure": rough(
      "Moves a session whose Pod fails a try.",
      "A session always moves, whatever this says.",
      { isOn: (value) => !unlessOff(value) },
    ),
    "session-cookie-conditional-samesite-none": notServed("Browsers since 2020 do not need it", {
      isOn: unlessOff,
    }),
  },
  parse(annotations) {
    const session = readSession(annotations);
    if (!session) return { policy: { loadBalancer: readLoadBalancer(annotations) } };
    const written = annotations.value(
      "session-cookie-path",
      (path) => (isCookiePath(path) ? path : undefined),
      "a path",
    );
    return {
      editRoute(route, { path }) {
        const cookie = { ...session.cookie, path: written ?? (isCookiePath(path) ? path : "/") };
        return { ...route, policy: { ...route.policy, sessionPersistence: { ...session, cookie } } };
      },
    };
  },
};

function readSession(annotations: AnnotationReader): SessionPersistence | undefined {
  if (!annotations.choice("affinity", ["cookie"])) return undefined;
  return {
    name:
      annotations.matching("session-cookie-name", /^[-\w.]{1,256}$/, "a cookie's name") ?? "INGRESSCOOKIE",
    cookie: {
      path: "/",
      domain: annotations.matching("session-cookie-domain", /^[-.A-Za-z0-9]{1,253}$/, "a domain name"),
      sameSite: annotations.choice("session-cookie-samesite", ["None", "Lax", "Strict"]),
      secure: annotations.flag("session-cookie-secure") || undefined,
      maxAge: annotations.integer("session-cookie-max-age"),
      expires: annotations.integer("session-cookie-expires"),
    },
  };
}

function readLoadBalancer(annotations: AnnotationReader): LoadBalancer | undefined {
  const hashPolicies = annotations.value(HASH_BY, parseHashKey, "a text with variables that can be hashed");
  if (hashPolicies) return { strategy: "hash", hashPolicies };
  return annotations.choice("load-balance", ["round_robin", "ewma"]) === "ewma"
    ? { strategy: "least-request" }
    : undefined;
}

type Source = Pick<HashPolicy, "kind" | "name">;

const ADDRESS: Source = { kind: "address", name: "" };
const HOST: Source = { kind: "header", name: ":authority" };
const SOURCES = new Map<string, Source>([
  ["request_uri", { kind: "header", name: ":path" }],
  ["uri", { kind: "path", name: "" }],
  ["host", HOST],
  ["http_host", HOST],
  ["remote_addr", ADDRESS],
  ["binary_remote_addr", ADDRESS],
]);

/** The text between the variables is the same for every request, and so changes nothing. */
function parseHashKey(text: string): HashPolicy[] | undefined {
  const names = tokensOf(text).flatMap((token) => ("name" in token ? token.name : []));
  const sources = names.flatMap((name) => SOURCES.get(name) ?? namedSource(name, text) ?? []);
  const isWhole = sources.length === names.length && names.length > 0 && names.length <= 16;
  return isWhole ? sources.map((source) => ({ terminal: false, ...source })) : undefined;
}

/** Envoy looks up a cookie or a parameter in the letter case that `text` has it in. */
function namedSource(variable: string, text: string): Source | undefined {
  const at = text.toLowerCase().indexOf(variable);
  const [, prefix, name] = /^(http|cookie|arg)_(\w{1,64})$/i.exec(text.slice(at, at + variable.length)) ?? [];
  if (!prefix || !name) return undefined;
  if (variable.startsWith("http")) return { kind: "header", name: name.toLowerCase().replaceAll("_", "-") };
  return { kind: variable.startsWith("arg") ? "query" : "sentCookie", name };
}
