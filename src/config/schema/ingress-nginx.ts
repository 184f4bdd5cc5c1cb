import { z } from "zod";
import { INGRESS_NGINX_MODES } from "../settings.ts";
import { flag, key, reference, section } from "./fields.ts";

export const ingressNginx = section({
  classes: key(
    z.array(z.string()).default([]),
    "The Ingress classes that get [ingress-nginx's behaviour](../platform-teams/from-ingress-nginx.md), whichever controller their IngressClass names.",
    'Usually `[nginx]`. Add `""` for Ingresses with no class, as `--watch-ingress-without-class` did.',
  ),
  mode: key(
    z.enum(INGRESS_NGINX_MODES).default("takeOver"),
    "`takeOver` writes Bulkhead's address into the status of those Ingresses. `beside` serves them and leaves their status alone.",
    "Take `beside` while ingress-nginx writes status, or external-dns flaps between the two addresses.",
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
  configMap: reference(
    "Its ConfigMap, as `--configmap` named it. [Edits take effect at once](../platform-teams/from-ingress-nginx.md#the-configmap-and-flags).",
    "While it is missing, or outside the watched namespaces, those classes answer 503.",
  ),
  ignoredKeys: key(
    z.array(z.string()).default([]),
    "Keys of that ConfigMap to serve without, and not to report.",
    "Otherwise one that may control access and that Bulkhead lacks, such as `http-snippet`, makes those classes answer 503.",
  ),
  tcpServices: reference(
    "The ConfigMap that `--tcp-services-configmap` named.",
    "Envoy's Service needs its ports too.",
  ),
  udpServices: reference(
    "The ConfigMap that `--udp-services-configmap` named.",
    "Envoy's Service needs its ports too.",
  ),
  defaultBackend: reference(
    "The Service that `--default-backend-service` named.",
    "It serves `custom-http-errors`, and the paths that no Ingress has on those classes' hosts.",
  ),
  defaultCertificate: reference(
    "The Secret for those classes' hosts that have no working certificate, as `--default-ssl-certificate` named it.",
    "Without it they get `tls.fallback-certificate`, or else a self-signed one. If both are set, clients that send no SNI get the fallback.",
  ),
});
