import { z } from "zod";
import { flag, key, reference, section } from "./fields.ts";

export const ingressNginx = section({
  classes: key(
    z.array(z.string()).default([]),
    "The Ingress classes that get [ingress-nginx's behaviour](from-ingress-nginx.md), whichever controller their IngressClass names.",
    'Usually `[nginx]`. Add `""` for Ingresses with no class, as `--watch-ingress-without-class` did.',
  ),
  allowSnippets: flag(
    "Serves the common directives of `configuration-snippet` and `server-snippet`.",
    "They are translated, and never run as code. Off, a snippet that might control access makes its paths answer 503.",
  ),
  sslPassthrough: key(
    z.boolean().default(true),
    "Serves the annotation `ssl-passthrough`, as `--enable-ssl-passthrough` did.",
    "Set it to false if ingress-nginx ran without that flag. Envoy then terminates TLS for those hosts too.",
  ),
  defaultCertificate: reference(
    "The Secret for those classes' hosts that have no working certificate, as `--default-ssl-certificate` named it.",
    "Without it they get `tls.fallback-certificate`, or else a self-signed one. If both are set, clients that send no SNI get the fallback.",
  ),
});
