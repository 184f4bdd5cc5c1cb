import { z } from "zod";
import { flag, optionalList } from "../fields.ts";
import { addedPolicyFields } from "./additions.ts";
import { authPolicy } from "./authorization.ts";
import { loadBalancerPolicy } from "./balancing.ts";
import { cookieRewritePolicy } from "./cookies.ts";
import { directResponsePolicy } from "./direct-response.ts";
import { headersPolicy } from "./headers.ts";
import { httpHealthCheckPolicy } from "./health-checks.ts";
import { ipFilterFields } from "./ip-filter.ts";
import { jwtVerificationPolicy } from "./jwt.ts";
import { matchCondition } from "./match.ts";
import { rateLimitPolicy } from "./rate-limit.ts";
import { internalRedirectPolicy, requestRedirectPolicy } from "./redirect.ts";
import { retryPolicy } from "./retries.ts";
import { pathRewritePolicy } from "./rewrite.ts";
import { serviceSpec } from "./service.ts";
import { timeoutPolicy } from "./timeouts.ts";

export const routeSpec = z.object({
  conditions: optionalList(
    matchCondition,
    "Tests that a request must all pass. At most one is about the path; none means `/`.",
  ),

  services: optionalList(serviceSpec, "Forwards the request to these backends."),
  requestRedirectPolicy: requestRedirectPolicy
    .optional()
    .describe("Answers with a redirect, in place of forwarding to `services`."),
  directResponsePolicy: directResponsePolicy
    .optional()
    .describe("Has Envoy send a fixed response, in place of forwarding to `services`."),

  permitInsecure: flag("Serves the route on plain HTTP too, where a TLS host would redirect."),
  enableWebsockets: flag("Lets a request upgrade to a WebSocket."),
  timeoutPolicy: timeoutPolicy.optional().describe("Time limits, such as `1m30s`, or `infinity` for none."),
  retryPolicy: retryPolicy.optional().describe("Which failed requests Envoy tries again, and how often."),
  pathRewritePolicy: pathRewritePolicy.optional().describe("Edits the path before it is forwarded."),
  requestHeadersPolicy: headersPolicy.optional().describe("Edits the headers of requests."),
  responseHeadersPolicy: headersPolicy.optional().describe("Edits the headers of responses."),
  cookieRewritePolicies: optionalList(cookieRewritePolicy, "Edits cookies that backends set."),
  internalRedirectPolicy: internalRedirectPolicy
    .optional()
    .describe("Has Envoy follow a backend's redirects."),
  loadBalancerPolicy: loadBalancerPolicy.optional().describe("How an endpoint is chosen."),
  healthCheckPolicy: httpHealthCheckPolicy.optional().describe("Has Envoy probe each endpoint over HTTP."),

  authPolicy: authPolicy.optional().describe("Overrides the host's authorization policy."),
  jwtVerificationPolicy: jwtVerificationPolicy
    .optional()
    .describe("Which JWT a request to this route needs."),
  rateLimitPolicy: rateLimitPolicy.optional().describe("Limits requests to this route."),
  ...ipFilterFields,
  ...addedPolicyFields,
});
export type RouteSpec = z.infer<typeof routeSpec>;
