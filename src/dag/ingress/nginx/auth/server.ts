/* `auth-url` and the annotations that go with it, for one path. */
import type { AuthServer, UrlTemplate } from "../../../../model/index.ts";
import { exactNames } from "../../../../model/index.ts";
import { callsTo, checkTimeout, readReservedNames } from "../../../policy/auth-servers.ts";
import { IGNORED } from "../../parser.ts";
import type { Location, NginxContext } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";
import { readRequest } from "./headers.ts";
import { resolveAuthUrl, templateOf } from "./urls.ts";

export interface Place {
  readonly location: Location;
  readonly context: NginxContext;
}

/** nginx's `proxy_read_timeout`. */
const TIMEOUT = 60_000;
/** Statuses, then a time, between commas. */
const CACHE_DURATION = /^(?:(?:\d{3} +)*\d+(?:ms|[smhdwMy])(?: +\d+(?:ms|[smhdwMy]))*(?: *, *|$))+$/;

/** `isGlobal` says that the administrator wrote these values. */
export function readAuthServer(
  annotations: AnnotationReader,
  place: Place,
  isGlobal: boolean,
): AuthServer | undefined {
  const { location, context } = place;
  const target = resolveAuthUrl(annotations, place, isGlobal);
  const reservedHeaders = readReservedNames(
    annotations.list("auth-response-headers"),
    annotations.at("auth-response-headers"),
  );
  const signIn = readSignIn(annotations, location);
  const setsCookie = annotations.flag("auth-always-set-cookie");
  // Nothing is cached, but ingress-nginx refuses requests for a value that it cannot read.
  annotations.matching("auth-cache-duration", CACHE_DURATION, "statuses and a time, such as 200 202 10m");
  const request = target && readRequest(annotations, target, place, isGlobal);
  if (!target || !request) return undefined;
  return {
    call: {
      kind: "subrequest",
      path: target.path,
      ...request,
      headersToClient: ["set-cookie"],
      refusalHeaders: ["www-authenticate", ...(setsCookie ? ["set-cookie"] : [])],
    },
    ...callsTo(target.upstream, context.limits),
    timeout: checkTimeout(undefined, context.limits, annotations.at("auth-url"), TIMEOUT),
    statusOnError: 500,
    failOpen: false,
    headersToBackend: exactNames(reservedHeaders),
    reservedHeaders,
    signIn,
  };
}

/** Without it a client gets 401, so a value that cannot be used opens nothing. */
function readSignIn(annotations: AnnotationReader, { variables }: Location): UrlTemplate | undefined {
  const url = annotations.written("auth-signin");
  const parameter =
    annotations.matching("auth-signin-redirect-param", /^[\w.~-]{1,64}$/, "a parameter's name") ?? "rd";
  if (!url) return undefined;
  const query = new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]);
  const back = `${url.includes("?") ? "&" : "?"}${parameter}=$pass_access_scheme://$http_host$escaped_request_uri`;
  const template = templateOf(query.get(parameter) ? url : url + back, variables);
  if (typeof template !== "string") return template;
  return annotations.at("auth-signin").warn(IGNORED, `${template}, so it is ignored`);
}
