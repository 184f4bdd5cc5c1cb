/* The annotations that only tune how nginx uses memory and disk. */
import { type Family, noEffect } from "../family.ts";

export const buffers: Family = {
  rows: {
    "proxy-buffering": noEffect("Envoy streams every response."),
    "proxy-request-buffering": noEffect(
      "Envoy streams every request, so a chunked upload gets no `Content-Length`.",
    ),
    "proxy-buffer-size": noEffect("A response's headers have Envoy's own, larger limit."),
    "proxy-buffers-number": noEffect("Envoy has no such buffers."),
    "proxy-busy-buffers-size": noEffect("Envoy has no such buffers."),
    "proxy-max-temp-file-size": noEffect("Envoy writes no temporary files."),
    "client-body-buffer-size": noEffect("Envoy writes no temporary files."),
    "http2-push-preload": noEffect("nginx itself no longer pushes."),
  },
};
