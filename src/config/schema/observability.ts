/* The keys for access logs, metrics and probes. */
import { isIP } from "node:net";
import { z } from "zod";
import { isLogField } from "../log-fields.ts";
import { ACCESS_LOG_LEVELS } from "../settings.ts";
import { key, optionalText, port, section } from "./fields.ts";

export const accessLogKeys = {
  "accesslog-format": key(
    z.enum(["envoy", "json"]).default("envoy"),
    "`envoy`, which is lines of text, or `json`.",
    "Text is for people. Take `json` if a program reads the log.",
  ),
  "accesslog-level": key(
    z.enum(ACCESS_LOG_LEVELS).default("info"),
    "`info` logs all, `error` from status 300, `critical` from 500, and `disabled` nothing.",
    "With all, any request can be found. `error` saves most of the volume.",
  ),
  "json-fields": key(
    z
      .array(z.string().refine(isLogField, "must be a field's name in lower case, or name=%FORMAT%"))
      .optional(),
    "The fields of a JSON line: `name=%FORMAT%`, or a name such as `method` or `response_flags`.",
    "A list replaces the default. Keep `response_flags`: it says why Envoy failed a request.",
    "those of a text line, and a few more",
  ),
  "accesslog-format-string": key(
    z
      .string()
      .refine((format) => format === "" || format.endsWith("\n"), "must end in a newline")
      .optional(),
    "An Envoy format string for lines of text.",
    "Existing parsers know the default. Leave out headers that hold credentials.",
    "Envoy's, and the routing object",
  ),
};

const address = z
  .string()
  .refine((text) => text === "" || isIP(text) !== 0, "must be an IP address")
  .optional();

const metricsServer = section({
  address: key(
    address,
    "Where the metrics are served.",
    "Every address lets Prometheus in. Take 127.0.0.1 behind a sidecar.",
    "0.0.0.0",
  ),
  port: key(
    port.optional(),
    "The port for them.",
    "It is shared with the probes, which speak no TLS, so TLS needs another.",
    "that of the probes",
  ),
  "server-certificate-path": optionalText(
    "Serves them over TLS with this certificate, a file in that Pod.",
    "Metrics name hosts and Services. Set it where those are secret.",
  ),
  "server-key-path": optionalText("That certificate's key.", "Give both or neither."),
  "ca-certificate-path": optionalText(
    "A scraper must present a certificate from this CA.",
    "Without it anyone who reaches the port may read.",
  ),
})
  .refine(
    (keys) => !keys["server-certificate-path"] === !keys["server-key-path"],
    "needs both server-certificate-path and server-key-path",
  )
  .refine((keys) => !keys["ca-certificate-path"] || keys["server-key-path"], {
    path: ["ca-certificate-path"],
    error: "needs a server certificate too",
  });
export type MetricsKeys = z.output<typeof metricsServer>;

export const metrics = section({ contour: metricsServer, envoy: metricsServer });

export const overloadProbe = section({
  address: key(address, "The address of the next key's probe.", "The kubelet must reach it.", "0.0.0.0"),
  port: key(
    port.optional(),
    "A second `/ready` that Envoy refuses while it is at its limits.",
    "The default probe ignores overload, so that a busy Envoy is not restarted. Give 8003 to take one out of rotation.",
  ),
});
