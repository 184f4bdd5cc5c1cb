/* What a route answers on plain HTTP if it is served only on HTTPS. */
import type { HttpsRedirect, Route } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import type { EnvoyRoute, RouteContext } from "../filters/filter.ts";
import { SENT_FORWARDED_PROTO } from "../filters/forwarded-headers.ts";
import { narrowed, strippingFinalSlash } from "./final-slash.ts";
import { withoutRequestsPort } from "./redirect-port.ts";
import { commonFields, envoyRoutes, redirectCodes } from "./route.ts";

type HeaderMatcher = Message<"envoy.config.route.v3.HeaderMatcher">;

const CAME_ON_HTTPS: HeaderMatcher[] = [{ name: SENT_FORWARDED_PROTO, string_match: { exact: "https" } }];

export function redirectToHttps(route: Route, context: RouteContext): EnvoyRoute[] {
  const { httpsRedirect: options, permitInsecure } = route;
  const common = commonFields(route, undefined, context);
  if (!options) return [{ ...common, redirect: { https_redirect: true } }];
  const served = options.trustsProxy && permitInsecure ? envoyRoutes(route, undefined, context) : [];
  return [
    ...served.map((one) => narrowed(one, CAME_ON_HTTPS)),
    ...redirectsOf(common, options).flatMap((one) =>
      options.port ? one : withoutRequestsPort(one, 443, context.host.name),
    ),
  ];
}

function redirectsOf(common: EnvoyRoute, { status, stripsSlash, port }: HttpsRedirect): EnvoyRoute[] {
  const redirect = { https_redirect: true, response_code: redirectCodes.get(status), port_redirect: port };
  return stripsSlash ? strippingFinalSlash({ ...common, redirect }) : [{ ...common, redirect }];
}
