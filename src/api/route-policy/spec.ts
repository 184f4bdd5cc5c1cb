import { z } from "zod";
import { routeSpec } from "../httpproxy/route.ts";
import { virtualHostSpec } from "../httpproxy/virtual-host.ts";
import { attachmentFields } from "./attachment.ts";
import { maxRequestBodySize } from "./body-limit.ts";
import { errorPages } from "./error-pages.ts";
import { jwtFields } from "./jwt.ts";
import { oidc } from "./oidc.ts";
import { apiKeyAuth, basicAuth } from "./passwords.ts";

const [ofHost, ofRoute] = [virtualHostSpec.shape, routeSpec.shape];

/** Each is optional. One that HTTPProxy has too keeps its shape, and may only add optional fields to it. */
export const policyFields = z.object({
  ipAllowPolicy: ofRoute.ipAllowPolicy,
  ipDenyPolicy: ofRoute.ipDenyPolicy,

  basicAuth: basicAuth.optional(),
  apiKeyAuth: apiKeyAuth.optional(),

  ...jwtFields,
  oidc: oidc.optional().describe("Browsers must sign in at an OpenID provider."),

  authorization: ofHost.authorization,

  rateLimitPolicy: ofRoute.rateLimitPolicy,
  corsPolicy: ofHost.corsPolicy,
  timeoutPolicy: ofRoute.timeoutPolicy,
  retryPolicy: ofRoute.retryPolicy,
  pathRewritePolicy: ofRoute.pathRewritePolicy,
  requestHeadersPolicy: ofRoute.requestHeadersPolicy,
  responseHeadersPolicy: ofRoute.responseHeadersPolicy,
  cookieRewritePolicies: ofRoute.cookieRewritePolicies,
  internalRedirectPolicy: ofRoute.internalRedirectPolicy,
  enableWebsockets: ofRoute.enableWebsockets,
  loadBalancerPolicy: ofRoute.loadBalancerPolicy,
  healthCheckPolicy: ofRoute.healthCheckPolicy,

  maxRequestBodySize,
  errorPages,

  luaPolicy: ofRoute.luaPolicy,
  tracingPolicy: ofRoute.tracingPolicy,
});
export type PolicyFields = z.infer<typeof policyFields>;

export const routePolicySpec = z
  .object({ ...attachmentFields, ...policyFields.shape })
  .describe("Access controls add up with those of other policies. Of other settings, the narrowest wins.");
export type RoutePolicySpec = z.infer<typeof routePolicySpec>;
