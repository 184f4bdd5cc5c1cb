import type { ForwardAuthSpec } from "../../api/index.ts";
import type {
  AuthServer,
  GrpcCheck,
  Header,
  HeaderValue,
  Subrequest,
  UrlTemplate,
} from "../../model/index.ts";
import { compareText, exactNames } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { resolveServer, type Server, secretsOfServer } from "../refs/servers.ts";
import {
  authServers,
  callsTo,
  checkTimeout,
  INVALID_AUTH,
  readHeaderName,
  readNames,
  readReservedNames,
  readSettableName,
} from "./auth-servers.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { boundBody } from "./ext-auth.ts";
import { checkValue } from "./header-checks.ts";
import { parseHeaderValue } from "./header-values.ts";
import { readTimeout } from "./timeouts.ts";

export const forwardAuth: PolicyDescriptor<readonly AuthServer[]> = {
  ...authServers("forward auth", ["forwardAuth"]),
  secrets: (spec) => secretsOfServer(spec.forwardAuth),
  readRoutePolicy({ forwardAuth: spec }, context, findings) {
    const server = spec && readForwardAuth(spec, context, findings.at("forwardAuth"));
    return server && [server];
  },
};

/** Gateway API's filter. It has a key of its own, because a backend's filter replaces the value of its rule. */
export const externalAuth = authServers("ExternalAuth", []);

function readForwardAuth(
  spec: ForwardAuthSpec,
  context: Context,
  findings: Findings,
): AuthServer | undefined {
  const isGrpc = spec.serviceType === "grpc";
  warnOfIgnoredFields(spec, isGrpc, findings);
  const server = resolveServer(spec, { urls: "listed", http2: isGrpc }, context, findings);
  const timeoutField = findings.at("responseTimeout");
  const timeout = readTimeout(spec.responseTimeout, timeoutField, "AuthError/AuthResponseTimeoutInvalid");
  const reservedHeaders = readReservedNames(spec.headersToBackend ?? [], findings.at("headersToBackend"));
  const { headersToServer: shown } = spec;
  const settings = {
    timeout: checkTimeout(timeout, context.limits, timeoutField),
    statusOnError: !isGrpc && spec.refusals === "StatusOnly" ? 500 : 503,
    failOpen: false,
    body: boundBody(spec.withRequestBody, context, findings.at("withRequestBody", "maxRequestBytes")),
    headersToServer: shown && exactNames(readNames(shown, readHeaderName, findings.at("headersToServer"))),
    headersToBackend: exactNames(reservedHeaders),
    reservedHeaders,
    signIn: spec.signIn && readSignIn(spec.signIn, findings.at("signIn")),
  } as const;
  const call = isGrpc
    ? grpcCheck(server?.authority ?? "", spec.context)
    : readSubrequest(spec, server, findings);
  return server && { call, ...callsTo(server.upstream, context.limits), ...settings };
}

const ONLY_OVER_HTTP = ["path", "method", "setHeaders", "headersToClient", "refusals"] as const;

function warnOfIgnoredFields(spec: ForwardAuthSpec, isGrpc: boolean, findings: Findings): void {
  for (const field of isGrpc ? ONLY_OVER_HTTP : (["context"] as const)) {
    if (spec[field])
      findings.at(field).warn("SpecError/IgnoredField", `needs serviceType: ${isGrpc ? "http" : "grpc"}`);
  }
}

export function grpcCheck(authority: string, context: Readonly<Record<string, string>> = {}): GrpcCheck {
  return { kind: "grpc", authority, context: Object.entries(context).sort(([a], [b]) => compareText(a, b)) };
}

const SCHEME: HeaderValue = [{ variable: "REQ(x-forwarded-proto)" }];
const HOST: HeaderValue = [{ variable: "REQ(:authority)" }];
const PATH: HeaderValue = [{ variable: "REQ(:path)" }];
const METHOD: HeaderValue = [{ variable: "REQ(:method)" }];
const CLIENT: HeaderValue = [{ variable: "DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT" }];
const WHOLE_URL: HeaderValue = [...SCHEME, { text: "://" }, ...HOST, ...PATH];

/** Servers decide by these, some by the one family and some by the other. So a client must be able to forge none. */
const ABOUT_THE_REQUEST: Readonly<Record<string, HeaderValue>> = {
  "x-forwarded-method": METHOD,
  "x-forwarded-proto": SCHEME,
  "x-forwarded-host": HOST,
  "x-forwarded-uri": PATH,
  "x-forwarded-for": CLIENT,
  "x-real-ip": CLIENT,
  "x-original-method": METHOD,
  "x-original-url": WHOLE_URL,
  "x-original-uri": PATH,
};

/** Every header that a server may take for the proxy's word. */
export const TRUSTED_BY_SERVERS: readonly string[] = [
  ...Object.keys(ABOUT_THE_REQUEST),
  ...["forwarded", "x-forwarded-port", "x-forwarded-prefix", "x-forwarded-scheme", "x-scheme"],
  "x-auth-request-redirect",
];

function readSubrequest(spec: ForwardAuthSpec, server: Server | undefined, findings: Findings): Subrequest {
  const { path, headersToClient: toClient = ["set-cookie"] } = spec;
  if (path !== undefined && spec.url)
    findings.at("path").error(INVALID_AUTH, "cannot be used with url; put it there");
  else if (!/^\/[!"$-~]*$/.test(path ?? "/"))
    findings.at("path").error(INVALID_AUTH, "must start with / and hold no space or #");
  const headersToClient = readNames(toClient, readSettableName, findings.at("headersToClient"));
  const own = readSetHeaders(spec.setHeaders ?? [], findings.at("setHeaders"));
  return {
    kind: "subrequest",
    method: spec.method ?? "GET",
    authority: server?.authority ?? "",
    path: [{ value: [{ text: path ?? server?.path ?? "" }] }],
    setHeaders: overDefaults(own, ABOUT_THE_REQUEST),
    hiddenHeaders: TRUSTED_BY_SERVERS,
    headersToClient,
    refusalHeaders: spec.refusals === "StatusOnly" ? ["www-authenticate", ...headersToClient] : undefined,
  };
}

/** Of headers with one name, the last counts. */
export function overDefaults(
  own: readonly Header[],
  defaults: Readonly<Record<string, HeaderValue>>,
): Header[] {
  const values = new Map([
    ...Object.entries(defaults),
    ...own.map(({ name, value }) => [name, value] as const),
  ]);
  return [...values].map(([name, value]) => ({ name, value }));
}

function readSetHeaders(written: NonNullable<ForwardAuthSpec["setHeaders"]>, findings: Findings): Header[] {
  return written.flatMap((header, index) => {
    const name = readSettableName(header.name, findings.at(index, "name"));
    checkValue(header.value, INVALID_AUTH, findings.at(index, "value"));
    return name ? [{ name, value: parseHeaderValue(header.value, new Map()) }] : [];
  });
}

function readSignIn(
  { url, redirectParameter: parameter = "rd", redirectValue = "URL" }: NonNullable<ForwardAuthSpec["signIn"]>,
  findings: Findings,
): UrlTemplate {
  if (!/^(https?:\/\/[^/?#]|\/)/i.test(url) || !/^[!-~]{1,2048}$/.test(url))
    findings.at("url").error(INVALID_AUTH, "must start with https://, http:// or /, and hold no space");
  if (!/^[\w.~-]{1,64}$/.test(parameter))
    findings
      .at("redirectParameter")
      .error(INVALID_AUTH, "may hold only letters, digits and the signs _ . ~ -");
  const asWritten = (text: string): UrlTemplate[number] => ({ value: parseHeaderValue(text, new Map()) });
  if (redirectValue === "None") return [asWritten(url)];
  const [page = "", fragment] = url.split(/(#.*)/);
  const hasQuery = asWritten(page).value.some((part) => "text" in part && part.text.includes("?"));
  return [
    asWritten(`${page}${hasQuery ? "&" : "?"}${parameter}=`),
    { value: redirectValue === "URL" ? WHOLE_URL : PATH, isEncoded: true },
    ...(fragment ? [asWritten(fragment)] : []),
  ];
}
