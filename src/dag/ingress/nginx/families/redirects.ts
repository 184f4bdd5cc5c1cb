import { type HeaderValue, NOT_FOUND, quote, type Route, unavailable } from "../../../../model/index.ts";
import { answering, ORIGIN, redirecting } from "../answers.ts";
import { exact, type Family, type Location, rough } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";
import { expandVariables } from "../variables.ts";
import { expanded, PATH_WITH_VARIABLES } from "./rewrites.ts";

const URL_WITH_VARIABLES = /^(?:https?:\/\/|\$scheme:\/\/|\/)[-\w.~/:,?&=%#@+$]{0,2048}$/;

/** It comes early, so that a later family's own answer can undo it. */
export const httpsRedirect: Family = {
  rows: {
    "ssl-redirect": exact("`false` serves plain HTTP on a host with a `tls` block, in place of the 308."),
    "force-ssl-redirect": exact("Redirects plain HTTP even if the host has no `tls` block."),
    "preserve-trailing-slash": exact("Keeps a final `/` in that redirect."),
    "use-port-in-redirects": rough(
      "Adds the HTTPS port to that redirect.",
      "The port is always 443, and not the one that Envoy listens on.",
      { isOn: (_value, annotations) => annotations.flag("use-port-in-redirects") },
    ),
  },
  parse(annotations, { config, settings }) {
    const [isAsked, isForced] = [
      annotations.flag("ssl-redirect", true),
      annotations.flag("force-ssl-redirect"),
    ];
    const options = {
      status: config.redirectCode,
      stripsSlash: !annotations.flag("preserve-trailing-slash"),
      port: annotations.flag("use-port-in-redirects") ? 443 : undefined,
      trustsProxy: config.useForwardedHeaders || settings.envoy.trustedHops > 0,
    };
    return {
      editRoute(route, { path, host, server }) {
        const isExempt = config.noTlsRedirectLocations.some((prefix) => path.startsWith(prefix));
        if (isAsked && !isForced && !isExempt && server.hasTlsElsewhere)
          annotations.differs(
            "ssl-redirect",
            `only a younger Ingress of another namespace has TLS for ${quote(host)}, so plain HTTP is not redirected; set force-ssl-redirect`,
          );
        const forceSslRedirect = !isExempt && (isForced || (isAsked && server.hasTls));
        return { ...route, forceSslRedirect, httpsRedirect: options };
      },
    };
  },
};

/** It comes last, because these answers pass no access control of the Ingress. */
export const redirects: Family = {
  rows: {
    "permanent-redirect": exact("Answers every path with a redirect to this URL, which may have variables."),
    "permanent-redirect-code": exact("Its status, from 300 to 308. 301 by default."),
    "temporal-redirect": exact("The same with 302. It wins over `permanent-redirect`."),
    "temporal-redirect-code": exact("Its status, from 300 to 307."),
    "app-root": exact("Redirects exactly `/` to this path, unless another namespace has the host's `/`."),
    "relative-redirects": exact("Leaves the scheme and host out of the redirect that adds a final `/`."),
  },
  parse(annotations) {
    const redirect =
      redirectIn(annotations, "temporal", 302, 307) ?? redirectIn(annotations, "permanent", 301, 308);
    const origin = annotations.flag("relative-redirects") ? "" : ORIGIN;
    const appRootOn = appRootIn(annotations);
    return {
      editRoute(route, location) {
        const url =
          redirect && expanded(redirect.name, redirect.url.replace(/^(?=\/)/, origin), location, annotations);
        return [
          ...appRootOn(route, location),
          url && !isAnswered(route) ? redirecting(route, redirect.status, url) : route,
          ...addingFinalSlash(route, location, origin),
        ];
      },
    };
  },
};

/** By a CORS preflight or a snippet, which come first. */
function isAnswered({ action }: Route): boolean {
  return action.kind === "respond" && action !== unavailable && action !== NOT_FOUND;
}

interface WrittenRedirect {
  readonly name: string;
  readonly url: string;
  readonly status: number;
}

function redirectIn(
  annotations: AnnotationReader,
  kind: string,
  byDefault: number,
  max: number,
): WrittenRedirect | undefined {
  const name = `${kind}-redirect`;
  const url = annotations.matching(name, URL_WITH_VARIABLES, "an http or https URL");
  return url ? { name, url, status: annotations.integer(`${name}-code`, 300, max) ?? byDefault } : undefined;
}

/** A route for one path, which gives way in silence to any that is written for it. */
function exactAlias(route: Route, value: string, ranksAsPrefix?: true): Route {
  const match = {
    path: { kind: "exact", value, ...(ranksAsPrefix && { ranksAsPrefix }) },
    headers: [],
    query: [],
  } as const;
  const { rewrite: _, ...policy } = route.policy;
  return { ...route, match, policy, isAlias: true, isWidened: false };
}

/** Gives the redirect once for each host. */
function appRootIn(annotations: AnnotationReader): (route: Route, location: Location) => Route[] {
  const isPath = (text: string): boolean => PATH_WITH_VARIABLES.test(text) && text.startsWith("/");
  const root = annotations.value("app-root", (text) => (isPath(text) ? text : undefined), "a path");
  const done = new Set<string>();
  return (route, location) => {
    const { host, server } = location;
    if (!root || done.has(host)) return [];
    done.add(host);
    const url = server.isRootElsewhere
      ? annotations.differs(
          "app-root",
          `does nothing on ${quote(host)}, whose / belongs to another namespace`,
        )
      : expanded("app-root", ORIGIN + root, location, annotations);
    return url ? [redirecting(exactAlias(route, "/"), 302, url)] : [];
  };
}

/** A path written `/a/` answers `/a` with a redirect to itself, unless it is a regex. */
function addingFinalSlash(route: Route, { server }: Location, origin: string): Route[] {
  const { value } = route.match.path;
  if (server.isRegex || route.isAlias || !/[^/]\/$/.test(value)) return [];
  const alias = exactAlias(route, value.slice(0, -1), true);
  if (origin)
    return [
      answering(alias, {
        kind: "redirect",
        status: 301,
        path: value,
        scheme: undefined,
        host: undefined,
        port: undefined,
      }),
    ];
  // A browser would read two slashes as the start of a host name.
  const path = value.replace(/^[/\\]+/, "/");
  return [redirecting(alias, 301, [{ text: path }, ...(expandVariables("$is_args$args") as HeaderValue)])];
}
