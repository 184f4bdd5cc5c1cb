import { z } from "zod";
import { flag } from "../fields.ts";
import { routeSpec } from "../httpproxy/route.ts";
import { virtualHostSpec } from "../httpproxy/virtual-host.ts";
import { attachmentFields } from "./attachment.ts";
import { maxRequestBodySize } from "./body-limit.ts";
import { errorPages } from "./error-pages.ts";
import { forwardAuth } from "./forward-auth.ts";
import { jwtFields } from "./jwt.ts";
import { observabilityFields } from "./observability.ts";
import { oidc } from "./oidc.ts";
import { outlierDetection } from "./outlier-detection.ts";
import { apiKeyAuth, basicAuth } from "./passwords.ts";
import { responseRewritePolicy } from "./response-rewrites.ts";
import { sessionPersistence } from "./session-persistence.ts";
import {
  widerLoadBalancerPolicy,
  widerPathRewritePolicy,
  widerRateLimitPolicy,
  widerRetryPolicy,
  widerTimeoutPolicy,
} from "./traffic.ts";

const [ofHost, ofRoute] = [virtualHostSpec.shape, routeSpec.shape];

/** Each is optional. One that HTTPProxy has too keeps its shape, and may only add optional fields to it. */
export const policyFields = z.object({
  ipAllowPolicy: ofRoute.ipAllowPolicy,
  ipDenyPolicy: ofRoute.ipDenyPolicy,

  basicAuth: basicAuth.optional(),
  apiKeyAuth: apiKeyAuth.optional(),

  ...jwtFields,
  oidc: oidc.optional().describe("Browsers must sign in at an OpenID provider."),

  authorization: ofHost.authorization.describe("Has an authorization server allow or deny each request."),
  forwardAuth: forwardAuth
    .optional()
    .describe("A server that must admit each request, such as oauth2-proxy."),

  rateLimitPolicy: widerRateLimitPolicy,
  corsPolicy: ofHost.corsPolicy,
  timeoutPolicy: widerTimeoutPolicy,
  retryPolicy: widerRetryPolicy,
  pathRewritePolicy: widerPathRewritePolicy,
  requestHeadersPolicy: ofRoute.requestHeadersPolicy,
  responseHeadersPolicy: ofRoute.responseHeadersPolicy,
  cookieRewritePolicies: ofRoute.cookieRewritePolicies,
  internalRedirectPolicy: ofRoute.internalRedirectPolicy,
  enableWebsockets: ofRoute.enableWebsockets.describe(
    "Whether a request may upgrade to a WebSocket. False refuses that on an HTTPRoute too.",
  ),
  loadBalancerPolicy: widerLoadBalancerPolicy,
  healthCheckPolicy: ofRoute.healthCheckPolicy,
  outlierDetection,
  sessionPersistence: sessionPersistence.optional().describe("Keeps each client on one endpoint."),

  maxRequestBodySize,
  errorPages,
  responseRewritePolicy,
  disableCompression: flag("Turns off Envoy's compression of responses."),
  stripTrailingSlashInRedirects: flag(
    "A redirect that keeps the request's path leaves out its final `/`, unless a query follows, as ingress-nginx's redirect to HTTPS does.",
  ),
  directResponsePolicy: ofRoute.directResponsePolicy.describe(
    "Answers every request that passes the access controls, in place of the backends.",
  ),

  luaPolicy: ofRoute.luaPolicy.describe("Runs Lua on each request, if the administrator allows it."),
  ...observabilityFields,
});
export type PolicyFields = z.infer<typeof policyFields>;

export const routePolicySpec = z
  .object({ ...attachmentFields, ...policyFields.shape })
  .describe(
    "The targets, and what to apply to them. Access controls add up with those of other policies. For any other setting, the policy with the narrowest target wins.",
  );
export type RoutePolicySpec = z.infer<typeof routePolicySpec>;
