import type { Fields } from "../../../api/lenient.ts";
import { describeDuration } from "../../../dag/limits.ts";
import type { AuthServer, Subrequest, UrlTemplate } from "../../../model/index.ts";
import { unlessEmpty } from "../converted.ts";
import { type WriterContext, writeHeaders, writeValue } from "./writer.ts";

/** For an `auth-url`, which is the only kind of server that an Ingress has. */
export function writeForwardAuth(server: AuthServer, context: WriterContext): Fields {
  const { call, timeout, reservedHeaders, signIn, upstream: _upstream, retries: _retries, ...rest } = server;
  const { statusOnError: _status, headersToBackend: _headers, ...unread } = rest;
  if (call.kind !== "subrequest") return context.lose("its protocol") ?? {};
  const { method, setHeaders, headersToClient, refusalHeaders, ...ofCall } = call;
  const { kind: _kind, authority: _authority, path: _path, hiddenHeaders: _hidden, ...unreadOfCall } = ofCall;
  context.loseUnread({ ...unread, ...unreadOfCall });
  const forwardAuth = {
    url: writeUrl(server, call, context),
    method: method === "GET" ? undefined : method,
    responseTimeout: describeDuration(timeout),
    setHeaders: unlessEmpty(writeHeaders(setHeaders, context)),
    headersToBackend: unlessEmpty(reservedHeaders),
    headersToClient,
    refusals: refusalHeaders && "StatusOnly",
    signIn: signIn && (writeSignIn(signIn) ?? context.lose("the URL of the sign-in page")),
  };
  return { forwardAuth };
}

function writeUrl({ upstream }: AuthServer, { authority, path }: Subrequest, context: WriterContext): string {
  const { dns, service, namespace, port, tls } = upstream;
  const parts = path.flatMap(({ value }) => value);
  if (parts.some((part) => "variable" in part)) context.lose("a variable in its URL");
  const isOwnName = dns ? authority === dns.host : `${authority}.`.startsWith(`${service}.${namespace}.`);
  const host = isOwnName ? authority : (dns?.host ?? `${service}.${namespace}.svc`);
  if (!isOwnName) context.warn(`its auth-url is now asked with the Host ${host}, and not ${authority}`);
  if (dns && tls && !tls.validation) context.warn("the certificate of its auth-url is now verified");
  const origin = `${tls ? "https" : "http"}://${host}${port === (tls ? 443 : 80) ? "" : `:${port}`}`;
  return origin + (writeValue(parts) ?? "/");
}

/** The last parameter of a sign-in page's URL, with the scheme and host that may come before the request's path. */
const RETURN_TO = /^(.*)[?&]([\w.~-]+)=((?:%REQ\(x-forwarded-proto\)%|https?):\/\/%REQ\(:authority\)%)?$/;

function writeSignIn(template: UrlTemplate): object | undefined {
  const encoded = template.filter(({ isEncoded }) => isEncoded);
  const url = writeValue(template.flatMap(({ value, isEncoded }) => (isEncoded ? [] : value)));
  const [requestPath, another] = encoded;
  if (!requestPath) return url ? { url, redirectValue: "None" } : undefined;
  const [, page, redirectParameter, origin] = RETURN_TO.exec(url ?? "") ?? [];
  const endsInPath =
    !another && requestPath === template.at(-1) && /:path\)%$/.test(writeValue(requestPath.value) ?? "");
  return page && endsInPath
    ? { url: page, redirectParameter, redirectValue: origin ? "URL" : "Path" }
    : undefined;
}
