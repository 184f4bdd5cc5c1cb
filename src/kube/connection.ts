/* The library turns a context into the options of a request. This adds the keys and rules of kubectl that it lacks. */
import { X509Certificate } from "node:crypto";
import type { OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { isIP } from "node:net";
import { resolve } from "node:path";
import { checkServerIdentity, type PeerCertificate } from "node:tls";
import { type Fields, fieldsOf, itemsOf, textOf } from "../api/lenient.ts";
import { ANONYMOUS, type CurrentContext } from "./current-context.ts";
import { ExecPlugin } from "./exec-plugin.ts";
import { type Cluster, KubeConfig, type User } from "./kubeconfig.ts";
import { withoutBrackets } from "./proxy.ts";

export class Connection {
  private readonly user: User;
  private readonly plugin: ExecPlugin | undefined;

  constructor(readonly context: CurrentContext) {
    const { cluster } = context;
    // kubectl sends no credentials over plain HTTP. We do if the kubeconfig says `insecure-skip-tls-verify`.
    const sendsCredentials = cluster.server.startsWith("https:") || cluster.skipTLSVerify;
    const { exec, ...user } = sendsCredentials ? withTokenFile(context) : ANONYMOUS;
    const hasOwn = user.token || user.authProvider || user.username || user.certFile || user.certData;
    this.plugin = exec && !hasOwn ? new ExecPlugin(context) : undefined;
    this.user = user;
  }

  async requestOptions(): Promise<RequestOptions> {
    const headers: OutgoingHttpHeaders = {};
    // Go trusts every certificate that it is given as a CA. Without this option, Node trusts only a root.
    const options: RequestOptions & { allowPartialTrustChain: true } = {
      headers,
      allowPartialTrustChain: true,
    };
    await this.plugin?.applyTo(options);
    // A new one each time, since it would keep what it read from a token file for a minute, even a half-written one.
    const config = new KubeConfig();
    config.loadFromClusterAndUser(forLibrary(this.context.cluster), this.user);
    await config.applyToHTTPSOptions(options).catch((cause) => {
      // The library fails to renew one, and could not save the new refresh token that kubectl then needs.
      const isOidc = this.context.user.authProvider?.name === "oidc" && cause instanceof TypeError;
      throw isOidc ? new Error("its OIDC token has expired; run any kubectl command to renew it") : cause;
    });
    if (options.ca && !String(options.ca).includes("CERTIFICATE-----"))
      throw new Error("its certificate-authority holds no certificate in PEM");
    if (this.user.authProvider?.config?.tokenFile && !headers.Authorization)
      throw new Error("its token file is empty");
    // The library sends the end of a token file's line too.
    if (headers.Authorization) headers.Authorization = String(headers.Authorization).trim();
    Object.assign(headers, impersonation(this.context.written.user));
    return options;
  }

  /** Node 22.23 and 24.17 to 24.19 match no IPv6 address with a certificate: nodejs/node#64144. */
  readonly checkServerIdentity = (_host: string, certificate: PeerCertificate): Error | undefined => {
    const { tlsServerName, server } = this.context.cluster;
    const name = tlsServerName || withoutBrackets(new URL(server).hostname);
    if (isIP(name) && new X509Certificate(certificate.raw).checkIP(name)) return undefined;
    return checkServerIdentity(name, certificate);
  };
}

function forLibrary(cluster: Cluster): Cluster {
  return {
    ...cluster,
    // It refuses plain HTTP without this.
    skipTLSVerify: cluster.skipTLSVerify || cluster.server.startsWith("http:"),
    // An address is checked against the certificate, but must not be sent as SNI.
    tlsServerName: isIP(cluster.tlsServerName ?? "") ? undefined : cluster.tlsServerName,
    // kubectl leaves it to a SOCKS proxy to resolve the name.
    proxyUrl: cluster.proxyUrl?.replace(/^socks5:/, "socks5h:"),
  };
}

/** The library reads a token file only in the form that it has for a Pod's service account. */
function withTokenFile({ user, written, userFolder }: CurrentContext): User {
  const file = textOf(written.user.tokenFile);
  if (!file) return user;
  return { ...user, token: undefined, authProvider: { config: { tokenFile: resolve(userFolder, file) } } };
}

function impersonation(user: Fields): OutgoingHttpHeaders {
  const extras = Object.entries(fieldsOf(user["as-user-extra"]));
  const headers: [string, unknown][] = [
    ["Impersonate-User", [user.as]],
    ["Impersonate-Uid", [user["as-uid"]]],
    ["Impersonate-Group", user["as-groups"]],
    ...extras.map(([key, values]): [string, unknown] => [`Impersonate-Extra-${escapeKey(key)}`, values]),
  ];
  return Object.fromEntries(
    headers.map(([name, values]) => [name, itemsOf(values).flatMap(headerValue)] as const),
  );
}

function escapeKey(key: string): string {
  return encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29");
}

/** Node writes headers as Latin-1, and the API server reads them as UTF-8. */
function headerValue(value: unknown): string[] {
  const text = textOf(value);
  return text ? [Buffer.from(text).toString("latin1")] : [];
}
