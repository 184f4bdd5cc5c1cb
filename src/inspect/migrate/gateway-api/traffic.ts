import { splitList } from "../../../config/index.ts";
import { describeDuration } from "../../../dag/limits.ts";
import type { HashPolicy, HeaderEdits, RegexRewrite, Timeout } from "../../../model/index.ts";
import { unlessEmpty } from "../converted.ts";
import { type WriterContext, type Writers, writeHeaders, writeService } from "./writer.ts";

const STRATEGIES = {
  "least-request": "WeightedLeastRequest",
  random: "Random",
  hash: "RequestHash",
} as const;

export const trafficWriters: Writers = {
  headers({ request, response, host, hostFromHeader, ...unread }, context) {
    context.loseUnread(unread);
    const value = hostFromHeader ? `%REQ(${hostFromHeader})%` : host;
    return {
      requestHeadersPolicy: writeEdits(request, value ? [{ name: "host", value }] : [], context),
      responseHeadersPolicy: writeEdits(response, [], context),
    };
  },

  rewrite({ path, regex, ...unread }, context) {
    context.loseUnread(unread);
    const whole = path === undefined ? regex : { pattern: ".*", replacement: [path] };
    return { pathRewritePolicy: whole && { replaceRegex: writeRegex(whole) } };
  },

  timeouts({ response, idle, idleConnection, connect, defaults: _, ...unread }, context) {
    context.loseUnread(unread);
    const written = Object.entries({ response, idle, idleConnection, connect });
    return { timeoutPolicy: Object.fromEntries(written.map(([name, value]) => [name, writeTimeout(value)])) };
  },

  retry(
    { count, on, onIfIdempotent, repeatsSafeMethods, statusCodes, perTryTimeout, isDefault, ...rest },
    context,
  ) {
    // Bulkhead's own default repeats the same requests.
    if (isDefault && count > 0) return {};
    const { hasDefaultConditions: _conditions, backoff: _backoff, ...unread } = rest;
    context.loseUnread(unread);
    const retryPolicy = {
      count: count || -1,
      retryOn: unlessEmpty(on),
      retryOnIfIdempotent: onIfIdempotent ?? (repeatsSafeMethods ? ["reset"] : undefined),
      retriableStatusCodes: unlessEmpty(statusCodes),
      perTryTimeout: writeTimeout(perTryTimeout),
    };
    return { retryPolicy };
  },

  accessLog: ({ isDisabled }) => ({ accessLogPolicy: { disabled: isDisabled } }),

  responseRewrites: (responseRewritePolicy) => ({ responseRewritePolicy }),

  uncompressed: () => ({ disableCompression: true }),

  directResponse: ({ status, body }) => ({ directResponsePolicy: { statusCode: status, body } }),

  cors(
    {
      allowOrigins,
      allowMethods,
      allowHeaders,
      exposeHeaders,
      allowCredentials,
      maxAgeSeconds,
      forwardNotMatchingPreflights: _,
      ...unread
    },
    context,
  ) {
    context.loseUnread(unread);
    const corsPolicy = {
      allowOrigin: allowOrigins.flatMap(Object.values),
      // A list is required. ingress-nginx has none here, since its preflights have a rule of their own.
      allowMethods: unlessEmpty(allowMethods) ?? ["GET"],
      allowHeaders: unlessEmpty(allowHeaders),
      exposeHeaders: unlessEmpty(exposeHeaders.flatMap(splitList)),
      allowCredentials,
      maxAge: writeTimeout((maxAgeSeconds ?? 0) * 1000),
    };
    return { corsPolicy };
  },

  // An HTTPRoute allows them by default.
  websockets: () => ({}),

  bodyLimit: ({ bytes }) => ({
    maxRequestBodySize: bytes % 1024 === 0 && bytes > 0 ? `${bytes / 1024}Ki` : bytes,
  }),

  loadBalancer({ strategy, hashPolicies = [], ...unread }, context) {
    context.loseUnread(unread);
    const requestHashPolicies = unlessEmpty(hashPolicies.flatMap((one) => writeHash(one, context) ?? []));
    return { loadBalancerPolicy: strategy && { strategy: STRATEGIES[strategy], requestHashPolicies } };
  },

  sessionPersistence({ name, cookie, absoluteTimeout, idleTimeout, backends: _, ...unread }, context) {
    const { path, domain, sameSite, secure, expires, maxAge = expires, ...unreadOfCookie } = cookie ?? {};
    if (expires !== undefined) context.lose("the cookie's Expires, which becomes its Max-Age,");
    context.loseUnread({ ...unread, ...unreadOfCookie });
    const lifetimeType = maxAge ? "Permanent" : undefined;
    const sessionPersistence = {
      ...(cookie
        ? { cookie: { name, path, domain, sameSite, secure, lifetimeType } }
        : { type: "Header", header: { name } }),
      absoluteTimeout: writeTimeout(maxAge ? maxAge * 1000 : absoluteTimeout),
      idleTimeout: writeTimeout(idleTimeout),
    };
    return { sessionPersistence };
  },

  errorPages: (pages, context) => ({
    errorPages: pages.flatMap(({ statusCodes, source }) => {
      if (source.kind !== "backend") return context.lose("a page of text") ?? [];
      const { kind: _kind, authority: _authority, onRefusal: _onRefusal, upstream, path, ...unread } = source;
      context.loseUnread(unread);
      return { statusCodes, service: { ...writeService(upstream, context), path } };
    }),
  }),
};

function writeEdits(
  edits: HeaderEdits | undefined,
  more: readonly object[],
  context: WriterContext,
): object | undefined {
  const { set = [], remove = [], ...unread } = edits ?? {};
  context.loseUnread(unread);
  return unlessEmpty({
    set: unlessEmpty([...writeHeaders(set, context), ...more]),
    remove: unlessEmpty(remove),
  });
}

export function writeRegex({ pattern, replacement }: RegexRewrite): object {
  const parts = replacement.map((part) =>
    typeof part === "number" ? `$${part}` : part.split("$").join("$$"),
  );
  return { pattern, replacement: parts.join("") };
}

export function writeTimeout(timeout: Timeout): string | undefined {
  return timeout ? describeDuration(timeout) : undefined;
}

function writeHash({ kind, name, terminal }: HashPolicy, { lose }: WriterContext): object | undefined {
  if (kind === "cookie") return lose("a hash of a cookie that Envoy sets");
  const sources = {
    header:
      name === ":path"
        ? { hashPath: "WithQuery" }
        : { headerHashOptions: { headerName: name === ":authority" ? "host" : name } },
    path: { hashPath: "WithoutQuery" },
    sentCookie: { cookieHashOptions: { cookieName: name } },
    query: { queryParameterHashOptions: { parameterName: name } },
    address: { hashSourceIP: true },
  };
  return { ...sources[kind], terminal: terminal || undefined };
}
