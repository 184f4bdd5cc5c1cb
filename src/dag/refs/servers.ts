/* A server that a policy makes Envoy call, named as a Service or by URL. */
import { isIP } from "node:net";
import { objectKey, type ServerSpec } from "../../api/index.ts";
import { isAllowedUrl } from "../../config/index.ts";
import type { DnsName, Upstream, UpstreamValidation } from "../../model/index.ts";
import { error, FOUND_BY_DNS, quote, SYSTEM_CA } from "../../model/index.ts";
import type { Context } from "../context.ts";
import { Findings } from "../findings.ts";
import { boundTimeout, deniedBy } from "../limits.ts";
import { upstreamTlsOf } from "./backend-tls.ts";
import { isOwnMachine } from "./local-addresses.ts";
import { isPermitted } from "./reference-grants.ts";
import { type ServiceName, serviceOfHostname } from "./service-names.ts";
import { resolveServicePort, type ServicePort } from "./services.ts";
import { readValidation } from "./upstream-tls.ts";

export interface Server {
  readonly upstream: Upstream;
  /** Such as `https://auth.example.com:8443`. */
  readonly origin: string;
  /** The Host to send. */
  readonly authority: string;
  /** With its query. Send this and not what was written, because this is what the limits allowed. */
  readonly path: string;
}

/** What the caller does with the server. */
export interface ServerUse {
  /**
   * What decides on a URL that is not of a Service in the policy's namespace: `limits.allowedURLs`,
   * `limits.features.remoteJWKS` for a JWKS or an OIDC provider, or nothing if the administrator wrote it.
   */
  readonly urls: "listed" | "provider" | "any";
  readonly validation?: UpstreamValidation | undefined;
  /** Without this or `validation`, a server outside the cluster needs a certificate that Envoy's machine trusts. */
  readonly unverifiedTls?: boolean;
  readonly http2?: boolean;
  readonly family?: DnsName["family"];
}

const INVALID = "ServerError/ServerNotValid";

export function secretsOfServer(spec: ServerSpec | undefined): (string | undefined)[] {
  return [spec?.validation?.caSecret];
}

/** `findings` are those of the object that has the fields of a `ServerSpec`. */
export function resolveServer(
  { service, url, validation: written }: ServerSpec,
  ofCaller: ServerUse,
  context: Context,
  findings: Findings,
): Server | undefined {
  const validation = written && readValidation(written, context, findings.at("validation"));
  const use = { ...ofCaller, validation };
  if (url !== undefined && !service) return resolveUrl(url, use, context, findings.at("url"));
  if (!service || url !== undefined) return findings.error(INVALID, "needs exactly one of service and url");

  const { name, namespace = context.namespace, port } = service;
  const grantee = { ...context, object: { kind: "RoutePolicy", namespace: context.namespace } };
  const field = findings.at("service");
  if (!isPermitted({ group: "", kind: "Service", namespace, name }, grantee, field)) return undefined;
  const found = resolveServicePort(context, { namespace, name, port }, field);
  const upstream = found && serviceUpstream(found, undefined, use, context, field);
  return upstream && serverOfService(upstream);
}

/** For a Service that an Ingress has as a backend, and so may give the port by name. */
export function resolveOwnService(
  { name, port }: { readonly name: string; readonly port: number | string },
  context: Context,
  findings: Findings,
): Upstream | undefined {
  const found = resolveServicePort(context, { namespace: context.namespace, name, port }, findings);
  return found && serviceUpstream(found, undefined, { urls: "listed" }, context, findings);
}

/** A Service is called by its name in the cluster's DNS. */
export function serverOfService(upstream: Upstream): Server {
  const { service, namespace, port, dns, tls } = upstream;
  const host = dns?.host.replace(/\.$/, "") ?? `${service}.${namespace}.svc`;
  const authority = port === (tls ? 443 : 80) ? host : `${host}:${port}`;
  return { upstream, origin: `${tls ? "https" : "http"}://${authority}`, authority, path: "/" };
}

/** `findings` are those of the URL's field. */
export function resolveUrl(
  text: string,
  use: ServerUse,
  context: Context,
  findings: Findings,
): Server | undefined {
  const url = parseUrl(text, findings);
  if (!url) return undefined;
  if (use.validation && url.protocol !== "https:")
    return findings.error(INVALID, "must start with https://, since a validation is given");
  const upstream = upstreamOfUrl(url, use, context, findings);
  return upstream && { upstream, origin: url.origin, authority: url.host, path: url.pathname + url.search };
}

/** No message quotes the text, which may hold a credential. */
export function parseUrl(text: string, findings: Findings): URL | undefined {
  if (!/^https?:\/\//i.test(text)) return findings.error(INVALID, "must start with https:// or http://");
  const url = /^[!-[\]-~]+$/.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url || url.port === "0" || !isHostname(hostOf(url))) return findings.error(INVALID, "is not a URL");
  if (url.username || url.password) return findings.error(INVALID, "must not contain a user or a password");
  return url;
}

function isHostname(host: string): boolean {
  return isIP(host) !== 0 || (host.length <= 254 && /^[\w-]{1,63}(\.[\w-]{1,63})*\.?$/.test(host));
}

function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, "");
}

function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === "https:" ? 443 : 80));
}

function upstreamOfUrl(url: URL, use: ServerUse, context: Context, findings: Findings): Upstream | undefined {
  // What the administrator wrote means the same in every namespace.
  const own = use.urls === "any" ? undefined : context.namespace;
  const service = serviceOfHostname(hostOf(url), own, context);
  const isOwn = service !== undefined && service.namespace === own;
  if (!isOwn && !mayFetch(url, use, context, findings)) return undefined;
  if (!service || (!isOwn && isLeftToDns(service, url, use, context)))
    return dnsUpstream(url, use, context, findings);

  // A URL has no fields for its name and its port.
  const ofService = new Findings([]);
  const found = resolveServicePort(context, { ...service, port: portOf(url) }, ofService);
  findings.problems.push(...ofService.problems.map((problem) => ({ ...problem, at: findings.path })));
  return found && serviceUpstream(found, url, use, context, findings);
}

/** For a Service of another namespace. Where the tenant was not allowed this very URL, status must not tell what is there. */
function isLeftToDns(
  { namespace, name }: ServiceName,
  url: URL,
  { urls }: ServerUse,
  context: Context,
): boolean {
  const { watchNamespaces } = context.settings.kubernetes;
  if (watchNamespaces.length > 0 && !watchNamespaces.includes(namespace)) return true;
  if (urls === "provider")
    return !resolveServicePort(context, { namespace, name, port: portOf(url) }, new Findings([]));
  return context.read(context.inputs.services, objectKey(namespace, name))?.type === "ExternalName";
}

function mayFetch(url: URL, { urls }: ServerUse, { limits }: Context, findings: Findings): boolean {
  if (urls === "any") return true;
  if (urls === "provider")
    return (
      limits.features.remoteJWKS ||
      (findings.error("LimitError/FeatureDenied", deniedBy("remoteJWKS")) ?? false)
    );
  if (isAllowedUrl(url, limits.allowedUrls)) return true;
  const urlToAllow = url.origin + url.pathname;
  const message = `is not the URL of a Service in this namespace; the administrator must add ${quote(urlToAllow)} to limits.allowedURLs`;
  findings.problems.push({ ...error("LimitError/URLNotAllowed", findings.path, message), urlToAllow });
  return false;
}

/** Envoy does not present the administrator's client certificate, whose key a Gateway's own Envoys must not get. */
function serviceUpstream(
  port: ServicePort,
  url: URL | undefined,
  { validation, http2 }: ServerUse,
  context: Context,
  findings: Findings,
): Upstream | undefined {
  const { upstream, protocol } = port;
  const security = validation
    ? { tls: { sni: url ? sniOf(url) : validation.subjectNames[0], validation } }
    : upstreamTlsOf(objectKey(upstream.namespace, upstream.service), port, context, findings);
  if (!security) return undefined;
  const ofScheme = url?.protocol === "https:" ? { sni: sniOf(url), validation: undefined } : undefined;
  return {
    ...upstream,
    http2: Boolean(http2) || protocol === "h2" || protocol === "h2c",
    tls: security.tls?.validation ? security.tls : (ofScheme ?? security.tls),
    idleTimeout: boundTimeout(undefined, "idleConnection", context.limits, findings),
  };
}

function sniOf(url: URL): string | undefined {
  return isIP(hostOf(url)) ? undefined : url.hostname.replace(/\.$/, "");
}

function dnsUpstream(url: URL, use: ServerUse, context: Context, findings: Findings): Upstream | undefined {
  const [host, port] = [hostOf(url), portOf(url)];
  // A server may run in Envoy's Pod, so only the admin port is refused there.
  if (port === context.settings.envoy.adminPort && isOwnMachine(host))
    return findings.error(INVALID, "would lead to Envoy's admin pages");
  const bySystem = use.unverifiedTls ? undefined : { ca: SYSTEM_CA, subjectNames: [sniOf(url) ?? host] };
  return {
    namespace: context.namespace,
    service: `url:${host}`,
    port,
    endpoints: FOUND_BY_DNS,
    dns: { host, family: use.family },
    http2: Boolean(use.http2),
    tls: url.protocol === "https:" ? { sni: sniOf(url), validation: use.validation ?? bySystem } : undefined,
    idleTimeout: undefined,
    limits: undefined,
  };
}
