import { z } from "zod";
import { DNS_NAME, optionalList, text } from "../fields.ts";
import { addedPolicyFields } from "./additions.ts";
import { parentReference } from "./attachment.ts";
import { authorization } from "./authorization.ts";
import { corsPolicy } from "./cors.ts";
import { ipFilterFields } from "./ip-filter.ts";
import { jwtProvider } from "./jwt.ts";
import { rateLimitPolicy } from "./rate-limit.ts";
import { tlsSpec } from "./tls.ts";

export const virtualHostSpec = z.object({
  fqdn: text({ pattern: `^(\\*\\.)?${DNS_NAME}$` })
    .optional()
    .describe("The host name to serve, such as `shop.example.com`. A leading `*.` stands for one label."),
  from: optionalList(
    parentReference,
    "In place of `fqdn`: attaches this object to each of these parents, if the parent allows it.",
  ),
  tls: tlsSpec.optional().describe("Serves the host on HTTPS, and redirects plain HTTP there."),
  authorization: authorization
    .optional()
    .describe("Has an authorization server allow or deny each request. It needs TLS."),
  jwtProviders: optionalList(
    jwtProvider,
    "The JWT providers whose tokens routes can require. They need TLS.",
  ),
  corsPolicy: corsPolicy
    .optional()
    .describe("CORS: which requests a browser may send from pages of other origins."),
  rateLimitPolicy: rateLimitPolicy.optional().describe("Limits requests to the whole host."),
  ...ipFilterFields,
  ...addedPolicyFields,
});
export type VirtualHostSpec = z.infer<typeof virtualHostSpec>;
