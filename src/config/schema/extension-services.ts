/* The keys for the extension services that Envoy calls. */
import { z } from "zod";
import { PERCENTAGE } from "../../api/httpproxy/additions.ts";
import { httpSettings } from "../../api/httpproxy/authorization.ts";
import { globalRateLimit } from "../../api/httpproxy/rate-limit.ts";
import {
  amount,
  evenIfUnquoted,
  flag,
  key,
  optionalText,
  type Section,
  section,
  strictly,
  timeout,
} from "./fields.ts";

const extensionService = z
  .string()
  .regex(/^([a-z0-9][-a-z0-9]*\/)?[a-z0-9][-.a-z0-9]*$|^$/, "must be namespace/name")
  .optional()
  .transform((text) => (text && !text.includes("/") ? `default/${text}` : text || undefined));

function server(meaning: string): typeof extensionService {
  const advice = "Off without it. Run two replicas or more.";
  return key(extensionService, `${meaning}, as \`namespace/name\`.`, advice);
}

function hasOneOf(values: readonly unknown[]): boolean {
  return values.filter(Boolean).length === 1;
}

const headerNames = strictly(httpSettings.shape.allowedAuthorizationHeaders).refine(
  (tests = []) =>
    tests.every(({ exact, prefix, suffix, contains }) => hasOneOf([exact, prefix, suffix, contains])),
  "each entry needs exactly one of exact, prefix, suffix and contains",
);

/** A section without `extensionService` would be ignored, and for an access control that would leave routes unprotected. */
function requiringService<Shape extends { extensionService: typeof extensionService } & z.ZodRawShape>(
  shape: Shape,
): Section<Shape> {
  const keys = section(shape);
  const isValid = (written: object): boolean =>
    Reflect.get(written, "extensionService") || JSON.stringify(written) === JSON.stringify(keys.parse({}));
  return keys.refine(isValid, "has no effect without extensionService; add that, or remove the rest");
}

export const globalExtAuth = requiringService({
  extensionService: server("The ExtensionService that authorizes every route without a server of its own"),
  serviceType: key(
    z.enum(["grpc", "http"]).default("grpc"),
    "Its protocol: `grpc` or `http`.",
    "gRPC carries more, such as the context. `http` suits forward-auth proxies.",
  ),
  httpSettings: section({
    pathPrefix: key(
      z
        .string()
        .regex(/^(\/[!-~]*)?$/, "must start with / and hold no space")
        .optional(),
      "Goes in front of the request's path in each check.",
      "Give the path that the server expects.",
    ),
    allowedAuthorizationHeaders: key(
      headerNames,
      "The request headers that the server sees, each as `{exact: name}`, or by `prefix`, `suffix` or `contains`.",
      "Add `cookie` for sessions.",
      "Host and Authorization",
    ),
    allowedUpstreamHeaders: key(
      headerNames,
      "The headers of its OK response that are passed to the backend.",
      "List those that name the user.",
      "none",
    ),
  }),
  authPolicy: section({
    disabled: flag(
      "Checks only the routes and hosts that switch it on.",
      "Off, a forgotten route is protected. Switch it on for a gradual start.",
    ),
    context: key(
      z.record(z.string(), evenIfUnquoted(z.string())).optional(),
      "Pairs that go to the server with each check.",
      "Name the cluster, if several share a server.",
    ),
  }),
  responseTimeout: timeout(
    undefined,
    "How long a check may take.",
    "Every request waits for it. 200ms to 1s is typical.",
    "the ExtensionService's, else 200ms",
  ),
  failOpen: flag(
    "Lets requests through when the server does not answer.",
    "Off, an outage lets nobody in. Switch it on only while moving to a new server.",
  ),
  coverGateways: flag(
    "Also checks the HTTP and gRPC routes of Gateways that have their own Envoys.",
    "Off, each such Gateway's status says that it is not covered. Their Pods must be able to reach the server.",
  ),
  withRequestBody: key(
    z
      .strictObject({
        maxRequestBytes: z
          .int()
          .min(0)
          .max(2 ** 31)
          .default(1024),
        allowPartialMessage: z.boolean().optional(),
        packAsBytes: z.boolean().optional(),
      })
      .optional(),
    "Shows the server the body: `maxRequestBytes` (1024), `allowPartialMessage` and `packAsBytes`, as in an HTTPProxy.",
    "It holds requests back and breaks streaming, so set it only for signatures over the body.",
  ),
}).refine(({ serviceType, authPolicy }) => serviceType === "grpc" || !authPolicy.context, {
  path: ["authPolicy", "context"],
  error: "cannot reach a server of type http",
});

const defaultPolicy = strictly(globalRateLimit).refine(
  ({ descriptors = [] }) =>
    descriptors.every(
      ({ entries }) => entries.length > 0 && entries.every((entry) => hasOneOf(Object.values(entry))),
    ),
  "each entry needs exactly one of genericKey, requestHeader, requestHeaderValueMatch and remoteAddress",
);

export const rateLimitService = requiringService({
  extensionService: server("The ExtensionService that counts global rate limits"),
  domain: key(
    z.string().default("contour"),
    "The set of limits that the service is to use.",
    "It must equal the domain in the service's own configuration.",
  ),
  failOpen: flag(
    "Lets requests through when the service does not answer. Otherwise they get 500.",
    "Off, limits always apply. Switch it on if they only shed load.",
  ),
  enableXRateLimitHeaders: flag(
    "Adds `X-RateLimit-Limit`, `-Remaining` and `-Reset` to answers.",
    "Off, limits stay private. Switch it on for public APIs.",
  ),
  enableResourceExhaustedCode: flag(
    "A limited gRPC call gets RESOURCE_EXHAUSTED in place of UNAVAILABLE.",
    "Clients retry UNAVAILABLE by themselves. Switch it on to stop that.",
  ),
  coverGateways: flag(
    "Lets a RoutePolicy's global limit work on Gateways that have their own Envoys.",
    "Off, such routes answer 5xx. Their Pods must be able to reach the service.",
  ),
  defaultGlobalRateLimitPolicy: key(
    defaultPolicy.optional(),
    "A `rateLimitPolicy.global` for each HTTPProxy host that has none.",
    "`remoteAddress` gives every host a limit for each client.",
  ),
});

const customTag = z
  .strictObject({
    tagName: z.string().min(1),
    literal: evenIfUnquoted(z.string()).optional(),
    requestHeaderName: z
      .string()
      .regex(/^[!-~]*$/, "must be a header's name")
      .optional(),
  })
  .refine(
    ({ literal, requestHeaderName }) => hasOneOf([literal, requestHeaderName]),
    "needs exactly one of literal and requestHeaderName",
  );

export const tracing = requiringService({
  extensionService: server("The ExtensionService of an OpenTelemetry collector (OTLP over gRPC)"),
  serviceName: key(
    z.string().default("contour"),
    "The service that the spans belong to.",
    "Existing dashboards know this one. Give each installation its own.",
  ),
  coverGateways: flag(
    "Lets a RoutePolicy's `tracingPolicy` work on Gateways that have their own Envoys.",
    "Off, such routes get a warning. Their other routes are never traced.",
  ),
  includePodDetail: key(
    z.boolean().default(true),
    "Tags spans with `podName` and `podNamespace`.",
    "They show which Envoy was slow. Drop them to save space.",
  ),
  overallSampling: key(
    evenIfUnquoted(
      z.string().regex(new RegExp(`${PERCENTAGE}|^$`), "must be a percentage from 0 to 100"),
    ).optional(),
    "The percentage of requests that are traced. A host's or a route's `tracingPolicy` overrides it.",
    "All, so that a first try shows something. Take 1 or less in production.",
    "100",
  ),
  maxPathTagLength: amount(
    "How much of a URL a span keeps.",
    "Enough for most paths. Less keeps queries out of traces.",
    "256",
  ),
  customTags: key(
    z
      .array(customTag)
      .refine(
        (tags) => new Set(tags.map(({ tagName }) => tagName)).size === tags.length,
        "has a tagName twice",
      )
      .optional(),
    "More tags, each a `tagName` with a `literal` or a `requestHeaderName`.",
    "Name the cluster. Never copy a credential's header.",
  ),
});

export const accessLogService = requiringService({
  extensionService: server(
    "The ExtensionService that gets every access log entry over gRPC, beside the files",
  ),
  logName: optionalText(
    "The name under which entries arrive.",
    "Give each installation its own if they share a server.",
    "bulkhead",
  ),
});
