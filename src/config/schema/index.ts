/* The configuration file. Its keys are Contour's where Contour has one. docs/reference/configuration.md is made from this. */
import { z } from "zod";
import { SHARD_HEADER } from "../../model/index.ts";
import { defaultSettings } from "../defaults.ts";
import {
  COMPRESSIONS,
  ON_INVALID_CHOICES,
  READY_MODES,
  SERVER_HEADER_CHOICES,
  UNGRANTED_HOST_CHOICES,
} from "../settings.ts";
import { cluster, listener, network, timeouts } from "./connections.ts";
import { accessLogService, globalExtAuth, rateLimitService, tracing } from "./extension-services.ts";
import { evenIfUnquoted, flag, key, optionalText, section, wait } from "./fields.ts";
import { gateways } from "./gateway.ts";
import { ingressNginx } from "./ingress-nginx.ts";
import { limits } from "./limits.ts";
import { accessLogKeys, metrics, overloadProbe } from "./observability.ts";
import { tls } from "./tls.ts";

const { ready, routing, status } = defaultSettings;

const readiness = section({
  default: key(
    z.enum(READY_MODES).default(ready.mode),
    "For objects without the `bulkhead.dev/ready` annotation: `Full`, `IgnoreEndpoints` or `Off`.",
    "Only `Full` means that traffic works. Take `IgnoreEndpoints` where apps scale to zero.",
  ),
  "unconfirmed-after": wait(
    ready.unconfirmedAfter,
    "When `Pending` turns to `Unconfirmed` and names who is late.",
    "Far above a healthy Envoy's answer. Raise it for thousands of TLS hosts.",
  ),
  "vanished-wait": wait(
    ready.vanishedWait,
    "How long an Envoy or a replica that has vanished is waited for.",
    "An Envoy finds another replica within it. Less makes Ready sooner and less sure.",
  ),
  "warming-timeout": wait(
    ready.warmingTimeout,
    "When a cluster that is still warming counts as rejected.",
    "One stuck cluster delays every Ready this long. Raise it only for Envoys that are short of CPU.",
  ),
  "kube-proxy-wait": wait(
    ready.kubeProxyWait,
    "How long the Service in front of the Envoys must have had a ready endpoint before `Ready` and `Programmed` turn True. With `0s` they do not wait for that Service at all.",
    "kube-proxy applies an EndpointSlice up to its `minSyncPeriod`, 1s by default, after it is written. Raise this where that period is longer, or the cluster has many thousands of Services.",
    0,
  ),
});

const headerName = z
  .string()
  .regex(/^[-!#$%&'*+.^_`|~0-9A-Za-z]+$/, "must be a header's name")
  .refine((name) => name.toLowerCase() !== SHARD_HEADER, "is reserved");
const otherThanHost = headerName.refine((name) => name.toLowerCase() !== "host", "cannot be Host");
const headerValue = evenIfUnquoted(
  z
    .string()
    .max(8192)
    .regex(/^[\t\P{Cc}]*$/u, "holds a control character"),
);
const SET = "A backend's or a route's own value wins. Quote a value that starts with `%`.";

const policy = section({
  "request-headers": section({
    set: key(
      z.record(headerName, headerValue).optional(),
      "Headers, by name, for every request to an HTTPProxy's backend.",
      SET,
    ),
    remove: key(
      z.array(otherThanHost).optional(),
      "Headers to take out of those requests.",
      "List those that backends trust, so that no client can send them.",
    ),
  }),
  "response-headers": section({
    set: key(
      z.record(otherThanHost, headerValue).optional(),
      "Headers for every answer of such a backend.",
      "The place for `Strict-Transport-Security`.",
    ),
    remove: key(
      z.array(otherThanHost).optional(),
      "Headers to take out of those answers.",
      "Such as `X-Powered-By`.",
    ),
  }),
  applyToIngress: flag(
    "The same for the backends of Ingresses.",
    "An Ingress cannot override them, so look before you switch it on.",
  ),
  applyToGatewayAPI: flag(
    "The same for the backends of HTTPRoutes and GRPCRoutes, on every Gateway.",
    "Switch it on if backends trust a header that is removed here. A route cannot then set these request headers for another namespace's Service.",
  ),
});

const httpVersion = z.string().regex(/^HTTP\/(1\.1|2)$/i, "must be HTTP/1.1 or HTTP/2");

const featureFlag = z
  .string()
  .regex(/^useEndpointSlices(=true)?$/i, "is not known; EndpointSlices are always used, so remove it");

export const configFile = z.strictObject({
  debug: flag(
    "Logs in detail.",
    "It logs each change of each object, so switch it on only to look for a fault.",
  ),
  incluster: flag(
    "Uses the Pod's service account.",
    "That is found without it, unless there is a kubeconfig too.",
  ),
  kubeconfig: optionalText(
    "The path of a kubeconfig.",
    "For running outside the cluster.",
    "`$KUBECONFIG`, `~/.kube/config`, the service account",
  ),
  kubernetesClientQPS: key(
    z.number().min(0).optional(),
    "Limits API requests a second. Watches do not count.",
    "The API server shares itself out fairly. Below 100, status lags in a large cluster.",
    "no limit",
  ),
  kubernetesClientBurst: key(
    z.int().min(0).optional(),
    "How many API requests may go at once under that limit.",
    "Twice the rate is typical.",
  ),
  "ingress-status-address": optionalText(
    "Addresses for `status.loadBalancer`, with commas between.",
    "Set it where Envoy's Service has no address, as with host ports.",
    "those of Envoy's Service",
  ),
  "envoy-service-name": key(
    z.string().min(1).default(status.envoyService.name),
    "The name of that Service.",
    "The chart gives its own.",
  ),
  "envoy-service-namespace": optionalText("Its namespace.", "Set it if Envoy runs elsewhere.", "our own"),
  ...accessLogKeys,
  disablePermitInsecure: flag(
    "Redirects to HTTPS even where an HTTPProxy's route has `permitInsecure`.",
    "`limits.features.permitInsecure` does the same by namespace, and for Ingresses too.",
  ),
  disableAllowChunkedLength: flag(
    "Refuses a request that has both `Content-Length` and chunked encoding.",
    "Off, the length is dropped, as RFC 9112 allows. Switch it on behind a proxy that might read such a request otherwise.",
  ),
  disableMergeSlashes: flag(
    "Leaves `//` in a request's path.",
    "Merging keeps `//admin` from bypassing an access control on `/admin`. Switch it on only for paths that hold URLs.",
  ),
  disablePathSpellingCheck: flag(
    "Lets an open route forward the other spellings of a protected path, such as `/%2Fadmin`, `/x/..;/admin` and `/Admin`.",
    "Many backends read those as `/admin`. Switch it on only if none of yours decodes a path, drops its parameters or ignores its case.",
  ),
  enableExternalNameService: flag(
    "Lets routes lead to Services of type ExternalName.",
    "They reach whatever Envoy can. Prefer `limits.namespaces`.",
  ),
  compression: section({
    algorithm: key(
      z.enum(COMPRESSIONS).default("gzip"),
      "For text, JSON, XML and gRPC-web: `gzip`, `brotli`, `zstd` or `disabled`.",
      "Every client has gzip, and those without the chosen one get no compression. Envoy's `zstd` holds back the pieces of a streamed response.",
    ),
  }),
  serverHeaderTransformation: key(
    z.enum(SERVER_HEADER_CHOICES).default("overwrite"),
    "What becomes of a backend's `Server` header: `overwrite`, `append_if_absent` or `pass_through`.",
    "Overwriting hides what backends run. It also undoes a route or a `policy` that sets `Server`. Only `pass_through` lets one remove it.",
  ),
  "default-http-versions": key(
    z.array(httpVersion).optional(),
    "What clients may speak: `HTTP/1.1`, `HTTP/2` or both.",
    "gRPC needs HTTP/2, and most scripts need HTTP/1.1.",
    "both",
  ),
  featureFlags: key(
    z.array(featureFlag).optional(),
    "Only `useEndpointSlices`, which is always on.",
    "Leave it out.",
  ),
  server: section({}),
  tls,
  timeouts,
  network,
  listener,
  cluster,
  policy,
  metrics,
  omEnforcedHealthListener: overloadProbe,
  globalExtAuth,
  rateLimitService,
  tracing,
  accessLogService,
  limits,
  hosts: section({
    ungranted: key(
      z.enum(UNGRANTED_HOST_CHOICES).default(routing.ungrantedHosts),
      "Who may use a host name that no [HostGrant](host-grants.md) covers: `Shared`, `FirstNamespace` or `Denied`.",
      "With `Shared` any namespace can take another's requests. Take `Denied` where teams do not trust each other.",
    ),
  }),
  ingressNginx,
  gateway: gateways,
  ready: readiness,
  "on-invalid": key(
    z.enum(ON_INVALID_CHOICES).default(routing.onInvalid),
    "For objects without the `bulkhead.dev/on-invalid` annotation: `Drop` or `FallBack`.",
    "With `Drop`, what serves is always what is written. `FallBack` survives bad edits.",
  ),
});

export type ConfigFile = z.output<typeof configFile>;
