/* The keys for Envoy's connections, with clients and with backends. */
import { z } from "zod";
import { defaultSettings } from "../defaults.ts";
import { DNS_LOOKUP_FAMILIES, HEADER_CASES, UNDERSCORE_CHOICES } from "../settings.ts";
import { amount, flag, key, port, section, timeout, uint32 } from "./fields.ts";
import { upstreamTls } from "./tls.ts";

const { envoy } = defaultSettings;

export const timeouts = section({
  "request-timeout": timeout(
    undefined,
    "How long a client may take to send a whole request.",
    "Off, because it would cut uploads and streams short. Without those, 30s to 5m stops slow senders.",
    "infinity",
  ),
  "request-headers-timeout": timeout(
    envoy.timeouts.requestHeaders,
    "How long a client may take to send a request's headers, from their first byte.",
    "Stops clients that send a byte at a time, and spares slow networks. 10s is enough for most.",
    "60s",
  ),
  "tls-handshake-timeout": timeout(
    envoy.timeouts.tlsHandshake,
    "How long a client may take to finish its TLS handshake.",
    "Leaves a person time to choose a client certificate. Without those, 10s is enough.",
    "60s",
  ),
  "connection-idle-timeout": timeout(
    envoy.timeouts.connectionIdle,
    "Closes a client's connection after this long with no request.",
    "Frees idle connections soon. Keep it above your load balancer's, or it reuses connections that are closing.",
    "60s",
  ),
  "stream-idle-timeout": timeout(
    undefined,
    "Ends a request after this long with no bytes either way, unless its route [allows a longer wait](protocols.md#limits).",
    "Long enough for long polling. Raise it by route for quiet websockets; off, dead streams pile up.",
    "5m",
  ),
  "response-timeout": timeout(
    undefined,
    "How long a whole response may take, on a route that sets no timeout.",
    "Frees the requests of a backend that hangs, but also cuts long downloads and server-sent events. With `infinity` only the idle timeout applies, as in nginx.",
    "15s",
  ),
  "tcp-idle-timeout": timeout(
    envoy.timeouts.tcpIdle,
    "Closes a proxied TCP or TLS connection after this long with no bytes either way.",
    "Raise it for database pools that keep idle connections for longer.",
    "2h30m1s",
  ),
  "udp-idle-timeout": timeout(
    undefined,
    "Ends a UDP session after this long with no datagram either way.",
    "Outlasts the keep-alives of most protocols. For DNS alone, 5s leaves room for many more clients.",
    "60s",
  ).refine((value) => value !== Infinity, "cannot be switched off"),
  "max-connection-duration": timeout(
    undefined,
    "Drains a client's connection at this age.",
    "Off, because reconnecting costs a handshake. 10m to 1h spreads long-lived clients over new Envoys.",
    "infinity",
  ),
  "delayed-close-timeout": timeout(
    undefined,
    "How long Envoy waits for a client to close first.",
    "Lets the client read the last answer. One that sent `Connection: close` and pauses for longer can lose the end of it. Closing a websocket takes this long too.",
    "1s",
  ),
  "connection-shutdown-grace-period": timeout(
    undefined,
    "The time between the two GOAWAY frames that drain an HTTP/2 connection.",
    "Covers requests already on their way. It needs to be a few round trips.",
    "5s",
  ),
  "connect-timeout": timeout(
    envoy.timeouts.connect,
    "How long connecting to a backend may take.",
    "Survives one lost SYN. Take 5s for backends outside the cluster.",
    "2s",
  ).refine((value) => value !== Infinity, "cannot be switched off"),
});

export const network = section({
  "num-trusted-hops": key(
    uint32.default(envoy.trustedHops),
    "How many proxies in front of Envoy may add to `X-Forwarded-For`.",
    "With 0 no client can forge its address. Count the HTTP proxies in front, and no more.",
  ),
  "admin-port": key(
    port.default(envoy.adminPort),
    "Where Envoy serves its read-only admin pages, on loopback. 0 for nowhere.",
    "For `kubectl port-forward`. Change it if another program on the host's network has the port.",
  ),
  "headers-with-underscores": key(
    z.enum(UNDERSCORE_CHOICES).default(envoy.headersWithUnderscores),
    "What happens to a client's header with `_` in its name: `allow`, `drop`, or `reject` the request with 400.",
    "Some backends read `X_User` as `X-User`. Even `allow` removes such spellings of the headers that Envoy sets or removes. `drop` is safest.",
  ),
  "header-case": key(
    z.enum(HEADER_CASES).default(envoy.headerCase),
    "How header names are written between an HTTP/1 client and an HTTP/1 backend: `preserve` or `lower`.",
    "Some old programs compare names by case. `lower` is a little faster, and also replaces the backend's reason phrase.",
  ),
  "http1-trailers": key(
    z.boolean().default(envoy.http1Trailers),
    "Forwards trailers over HTTP/1.1, as over HTTP/2.",
    "Checksums of streamed bodies travel in them. Switch it off for backends that read a trailer as a header.",
  ),
  "forward-1xx": key(
    z.boolean().default(envoy.forwardsInformational),
    "Lets the backend answer `Expect: 100-continue`, and forwards its first 1xx response, such as 103 Early Hints.",
    "A backend can then refuse an upload before it is sent. Off, Envoy answers 100 itself and drops every 1xx: for backends that ignore `Expect`, and clients that take 103 for the answer.",
  ),
  "strip-trailing-host-dot": flag(
    "Reads the Host `example.com.` as `example.com`.",
    "Off, the backend sees what was sent. Switch it on if clients use absolute names.",
  ),
});

/** The range that Envoy accepts for an HTTP/2 window. */
const windowBytes = z
  .int()
  .min(65_535)
  .max(2 ** 31 - 1)
  .optional();
const headerCount = uint32.min(1);
/** The range that Envoy accepts. */
const headersKb = z.int().min(1).max(8192);
const byte = z.int().min(0).max(255).optional();

export const listener = section({
  "connection-balancer": key(
    z.enum(["", "exact"]).optional(),
    "`exact` spreads connections evenly over Envoy's worker threads.",
    "The kernel's choice is cheaper. Take `exact` for a few long-lived gRPC connections.",
  ),
  "max-requests-per-connection": amount(
    "Closes a client's connection after this many requests.",
    "Reconnecting costs a handshake. 1000 or more rebalances busy clients.",
    "no limit",
  ),
  "max-request-headers": key(
    headerCount.default(envoy.connections.headerCount),
    "How many headers a request may have. Over HTTP/2, each cookie may count as one.",
    "Far more than the 180 cookies that a browser keeps for a site.",
  ),
  "max-request-headers-kb": key(
    headersKb.default(envoy.connections.headersKb),
    "The size of a request's URL and headers together, in KiB.",
    "More than most backends accept. Take 96 for the largest Kerberos tickets. Each request in flight may cost this much.",
  ),
  "max-requests-per-io-cycle": amount(
    "How many requests of one connection Envoy takes before it turns to others.",
    "No limit is fastest. 1 to 10 blunts HTTP/2 floods.",
    "no limit",
  ),
  "http2-max-concurrent-streams": amount(
    "How many requests an HTTP/2 client may have open.",
    "Leaves room for gRPC clients that share a connection. 100 is enough for browsers, and bounds what one connection costs.",
    "Envoy's, 1024",
  ),
  "http2-stream-window-bytes": key(
    windowBytes,
    "How much of a request an HTTP/2 client may send ahead. Envoy also buffers this much of a response that is not read.",
    "It limits uploads, to about half a window for each round trip, and not downloads. Raise it for large uploads from far away. 65536 saves the most memory.",
    "625 KiB",
  ),
  "http2-connection-window-bytes": key(
    windowBytes,
    "The same for all requests on one connection together.",
    "Keep it many times the stream's window, or a few stalled uploads block the other requests on their connection.",
    "16 MiB",
  ),
  "max-connections-per-listener": amount(
    "How many connections each listener takes.",
    "It depends on Envoy's memory. Keep it below half the limit on open files.",
    "no limit",
  ),
  "max-udp-sessions": key(
    uint32.min(1).default(envoy.connections.udpSessions),
    "How many client addresses and ports each UDP listener serves at once.",
    "Each session takes an open file and one of the Pod's 28,000 ephemeral ports. Shorten `timeouts.udp-idle-timeout` first.",
  ),
  "per-connection-buffer-limit-bytes": amount(
    "What Envoy buffers for one client's connection.",
    "Small, because each client that does not read fills one. The kernel's buffers keep a fast link busy.",
    "32 KiB",
  ),
  "body-buffer-limit-bytes": amount(
    "The largest body that Envoy keeps whole: for a retry, an internal redirect or a Lua script.",
    "A larger request is sent once, and a script that reads a larger body fails its request. Each such request in flight may cost this much.",
    "1 MiB, or the key above if that is set",
  ),
  "tls-shards": key(
    z.int().min(0).max(4096).default(envoy.tlsShards),
    "Spreads the TLS hosts over this many internal listeners, rounded up to a power of two. With 0, one listener has them all.",
    "Off, because each handshake and connection costs a little more. [From about 200 TLS hosts it pays](envoy.md#tls-shards): take 256, or 1024 for more than 2,000 hosts.",
  ),
  "socket-options": section({
    tos: key(
      byte,
      "The IPv4 type of service of answers.",
      "Only for networks that queue by DSCP: give the class times 4.",
    ),
    "traffic-class": key(
      byte,
      "The same for IPv6. It needs listeners on an IPv6 address.",
      "Give the same value.",
    ),
  }),
});

const BREAKER =
  "High, so that memory is the bound. Lower it to shield a backend: by its Service's annotation, or here for all.";

export const cluster = section({
  "dns-lookup-family": key(
    z.enum(DNS_LOOKUP_FAMILIES).default("auto"),
    "Which addresses of an ExternalName or a JWKS server are looked up: `auto`, `v4`, `v6` or `all`.",
    "`auto` prefers IPv6. Take `v4` where Pods have no IPv6 route.",
  ),
  "max-requests-per-connection": amount(
    "Closes a connection to a backend after this many requests.",
    "Reuse is cheapest. 1 is for backends with broken keep-alive.",
    "no limit",
  ),
  "per-connection-buffer-limit-bytes": amount(
    "What Envoy buffers for one connection to a backend.",
    "Small, because each response that a client does not read may fill one. The kernel's buffers keep a fast link busy.",
    "32 KiB",
  ),
  "http2-stream-window-bytes": key(
    windowBytes,
    "How much of a response an HTTP/2 backend may send ahead.",
    "64 KiB is enough where a round trip takes a millisecond. Raise it for endpoints that are far away.",
    "64 KiB; for an ExternalName, the listener's",
  ),
  "max-response-headers": key(
    headerCount.default(envoy.clusters.headerCount),
    "How many headers a response may have.",
    "Leaves room for a backend that sets or clears hundreds of cookies.",
  ),
  "max-response-headers-kb": key(
    headersKb.default(envoy.clusters.headersKb),
    "The size of a response's headers together, in KiB.",
    "More than many clients accept. Browsers take about 250.",
  ),
  "circuit-breakers": section({
    "max-connections": amount("Connections from one Envoy to one Service port.", BREAKER, "100000"),
    "per-host-max-connections": amount(
      "Connections from one Envoy to one endpoint.",
      "Set it for backends that have a fixed number of workers.",
      "no limit",
    ),
    "max-pending-requests": amount(
      "Requests that wait for a connection.",
      BREAKER,
      "100000, or 1024 where connections are limited",
    ),
    "max-requests": amount("Requests in flight.", BREAKER, "100000"),
    "max-retries": amount(
      "Retries in flight.",
      "A number replaces the budget. If it is low, a rollout can lose requests.",
      "60% of the requests in flight, and at least 256",
    ),
  }),
  "upstream-tls": upstreamTls,
});
