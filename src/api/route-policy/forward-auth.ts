import { z } from "zod";
import { duration, text } from "../fields.ts";
import { requestBody } from "../httpproxy/authorization.ts";
import { headerValue } from "../httpproxy/headers.ts";
import { serverFields } from "./server.ts";

function headerNames(description: string): z.ZodOptional<z.ZodArray<z.ZodString>> {
  return z.array(z.string()).meta({ maxItems: 64 }).optional().describe(description);
}

const signIn = z.object({
  url: text({ minLength: 1, maxLength: 2048 }).describe(
    "The sign-in page: a URL, or a path on the request's host. It may hold the variables of a header's value.",
  ),
  redirectParameter: text({ minLength: 1, maxLength: 64 })
    .optional()
    .describe("The query parameter that tells the page where to send the client back. `rd` if absent."),
  redirectValue: z
    .enum(["URL", "Path", "None"])
    .optional()
    .describe("What that parameter holds: the request's whole URL (the default), or its path and query."),
});

export const forwardAuth = z.object({
  ...serverFields,
  serviceType: z
    .enum(["http", "grpc"])
    .optional()
    .describe("How the server is asked: by a plain request (the default), or by Envoy's `ext_authz` API."),
  path: text({ maxLength: 2048 })
    .optional()
    .describe("With `service` and `http`: the path to ask, with any query. `/` if absent."),
  method: z
    .enum(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"])
    .optional()
    .describe("With `http`: the method to ask with. `GET` if absent."),
  responseTimeout: duration.optional().describe("How long a check may take. 10s if absent."),
  withRequestBody: requestBody
    .optional()
    .describe("Sends the request's body to the authorization server too."),
  headersToServer: headerNames("The client's headers that the server sees. All of them if absent."),
  setHeaders: z
    .array(headerValue)
    .meta({ maxItems: 64 })
    .optional()
    .describe("With `http`: more headers for the server, with the variables of `requestHeadersPolicy`."),
  context: z
    .record(z.string(), z.string())
    .optional()
    .describe("With `grpc`: pairs that go with each check."),
  headersToBackend: headerNames(
    "The headers of an approval that the backend gets. A client's own copy is always removed. A gRPC server may set others too.",
  ),
  headersToClient: headerNames(
    "With `http`: the headers of an approval that are added to the response. `Set-Cookie` if absent.",
  ),
  refusals: z
    .enum(["Relay", "StatusOnly"])
    .optional()
    .describe(
      "With `http`. `Relay`, the default, gives the client the server's 3xx or 4xx whole. `StatusOnly` gives it a bare 401 or 403, and 500 for any other status.",
    ),
  signIn: signIn.optional().describe("Turns the server's 401 into a redirect."),
});
export type ForwardAuthSpec = z.infer<typeof forwardAuth>;
