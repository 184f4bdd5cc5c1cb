import { allowsMirror } from "../../../limits.ts";
import { resolveUrl } from "../../../refs/servers.ts";
import { exact, type Family, notServed, rough } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";

const TARGET = "mirror-target";

function omitsBody(annotations: AnnotationReader): boolean {
  return annotations.written("mirror-request-body") === "off";
}

export const mirrors: Family = {
  rows: {
    [TARGET]: rough(
      "Sends a copy of each request to this URL: that of a Service in the namespace, or one whose whole host `limits.allowedURLs` lists.",
      "The copy has the path and the headers that the backend gets, whatever path the URL has.",
    ),
    "mirror-host": exact("The copy's Host, in place of the URL's."),
    "mirror-request-body": notServed("Envoy cannot leave a copy's body out, so with `off` no copy is sent.", {
      isOn: (_value, annotations) => omitsBody(annotations),
    }),
  },
  parse(annotations, context) {
    const written = annotations.written(TARGET);
    if (!written || omitsBody(annotations)) return undefined;
    const origin = /^https?:\/\/[^/$?#]+(?=$|[/?#]|\$request_uri)/i.exec(written)?.[0];
    if (!origin) return annotations.reject(TARGET, "is not an http or https URL with a fixed host");
    const findings = annotations.at(TARGET);
    // A copy may have any path, so the administrator must have allowed them all.
    const server = resolveUrl(`${origin}/`, { urls: "listed", unverifiedTls: true }, context, findings);
    if (!server || !allowsMirror(0, context.limits, findings)) return undefined;
    const host = annotations.matching("mirror-host", /^[-\w.]{1,253}(:\d{1,5})?$/, "a host name");
    return { policy: { mirrors: [{ upstream: server.upstream, share: 1, host: host ?? server.authority }] } };
  },
};
