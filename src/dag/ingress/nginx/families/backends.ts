import type { HeaderPolicy, Route, Upstream } from "../../../../model/index.ts";
import { quote } from "../../../../model/index.ts";
import { withUpstreams } from "../../../policy/forwarding.ts";
import { throughClusterIp } from "../../../refs/endpoints.ts";
import { exact, type Family, type Location, notServed, rough } from "../family.ts";
import { editingHeaders, setting } from "../headers.ts";
import type { AnnotationReader } from "../reader.ts";
import { expandVariables } from "../variables.ts";
import { PROXY_SSL_ROWS, proxySslSecret, readProxySsl } from "./proxy-ssl.ts";

const [PROTOCOL, VHOST] = ["backend-protocol", "upstream-vhost"];

export const backends: Family = {
  rows: {
    [PROTOCOL]: exact("HTTP, HTTPS, GRPC or GRPCS. AUTO_HTTP counts as HTTP, and FCGI answers 503."),
    ...PROXY_SSL_ROWS,
    [VHOST]: exact(
      "The backend's Host: a name, which may have constants such as `$namespace`, or one `$http_*`.",
    ),
    "connection-proxy-header": exact("`close` or `keep-alive`, as the backend's Connection header."),
    "proxy-http-version": notServed("Backends get HTTP/1.1", { isOn: (value) => value !== "1.1" }),
    "service-upstream": rough(
      "Sends requests to the Service's ClusterIP, while it has endpoints.",
      "It applies to this Ingress's paths, and not to others with the same Service.",
      { isOn: (_value, annotations) => annotations.flag("service-upstream") },
    ),
  },
  references: (annotations, namespace) => [proxySslSecret(annotations, namespace)],
  parse(annotations, context) {
    const protocol =
      annotations.choice(PROTOCOL, ["HTTP", "HTTPS", "GRPC", "GRPCS", "AUTO_HTTP", "FCGI"]) ?? "HTTP";
    if (protocol === "AUTO_HTTP")
      annotations.differs(PROTOCOL, "the backend gets plain HTTP, whatever the client's scheme");
    const tlsAt = protocol.endsWith("S") ? readProxySsl(annotations, context) : undefined;
    const usesClusterIp = annotations.flag("service-upstream");
    const connection = annotations.choice("connection-proxy-header", ["close", "keep-alive"]);
    const http2 = protocol.startsWith("GRPC");
    return {
      policy: { headers: connection && !http2 ? { request: setting("connection", connection) } : undefined },
      editRoute(route, location): Route {
        if (protocol === "FCGI")
          location.findings.error(
            "ServiceError/ServiceUnresolvedReference",
            `answers 503, because Envoy does not speak the ${PROTOCOL} FCGI`,
          );
        // ingress-nginx reads neither a port's appProtocol nor the Service's sessionAffinity.
        const connected = withUpstreams(route, (found): Upstream => {
          const upstream = { ...found, http2, tls: tlsAt?.(location), balancing: undefined };
          return usesClusterIp ? throughClusterIp(upstream) : upstream;
        });
        return editingHeaders(connected, readHost(annotations, location));
      },
    };
  },
};

function readHost(annotations: AnnotationReader, { variables }: Location): HeaderPolicy | undefined {
  const written = annotations.written(VHOST);
  if (!written) return undefined;
  const value = expandVariables(written, variables);
  const parts = typeof value === "string" ? [] : value;
  const host = parts.map((part) => ("text" in part ? part.text : `%${part.variable}%`)).join("");
  const [, header] =
    (parts.some((part) => "variable" in part) && /^%REQ\((:authority|[-\w]+)\)%$/.exec(host)) || [];
  if (header) return header === ":authority" ? undefined : { hostFromHeader: header };
  if (/^[-\w.:[\]]{1,255}$/.test(host)) return { host };
  return annotations.reject(VHOST, `${quote(written)} is neither a host name nor one variable of a header`);
}
