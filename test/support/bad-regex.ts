import { httpRoute, rule } from "../cluster/gateway-objects.ts";
import { ingress, ingressPath, root, route } from "../cluster/objects.ts";

/** For each API: a host with a route whose regex does not compile, and a valid route from `prefix` to Service a/s. */
export function badRegexBeside(prefix: string) {
  const regex = "/[";
  return {
    HTTPProxy: root("a/held", "httpproxy.test", {
      routes: [route("/", "t", { conditions: [{ regex }] }), route(prefix, "s")],
    }),
    Ingress: ingress("a/held", "ingress.test", [
      ingressPath(regex, "t", "ImplementationSpecific"),
      ingressPath(prefix, "s"),
    ]),
    HTTPRoute: httpRoute("a/held", "a/g", "httproute.test", [
      rule("/", "t", { matches: [{ path: { type: "RegularExpression", value: regex } }] }),
      rule(prefix, "s"),
    ]),
  };
}
