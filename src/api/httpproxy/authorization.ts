import { z } from "zod";
import { flag, int32, nonEmptyText, optionalText, timeout } from "../fields.ts";

export const authPolicy = z.object({
  disabled: flag("Lets requests through without asking the authorization server."),
  context: z
    .record(z.string(), z.string())
    .optional()
    .describe("Pairs that go to the server with each check. A route's are laid over the host's."),
});
export type AuthPolicy = z.infer<typeof authPolicy>;

const extensionReference = z.object({
  apiVersion: nonEmptyText.optional().describe("Only `projectcontour.io/v1alpha1` is known."),
  name: nonEmptyText.optional().describe("The ExtensionService's name."),
  namespace: nonEmptyText.optional().describe("Its namespace, if it is not this one."),
});

export const requestBody = z.object({
  maxRequestBytes: int32({ minimum: 1 }).default(1024).describe("How much of a body Envoy buffers."),
  allowPartialMessage: flag("Checks the start of a longer body, where otherwise it gets 413."),
  packAsBytes: flag("Sends the body as bytes, not as UTF-8 text."),
});

const headerNames = z.array(
  z.object({
    exact: optionalText("The whole name."),
    prefix: optionalText("How the name starts."),
    suffix: optionalText("How the name ends."),
    contains: optionalText("Any part of the name."),
    ignoreCase: flag("Changes nothing: names are always compared without regard to letter case."),
  }),
);
export type HeaderNames = z.infer<typeof headerNames>;

export const httpSettings = z.object({
  pathPrefix: optionalText("Goes in front of the request's path in each check."),
  allowedAuthorizationHeaders: headerNames
    .optional()
    .describe("The request headers that the server sees, beside Host and Authorization."),
  allowedUpstreamHeaders: headerNames
    .optional()
    .describe("The headers of its approval that the backend gets."),
});

export const authorization = z.object({
  serviceType: z.enum(["grpc", "http"]).optional().describe("How the server is asked. `grpc` if absent."),
  httpSettings: httpSettings.optional().describe("For a server of type `http`."),
  extensionRef: extensionReference.optional().describe("The ExtensionService that decides."),
  authPolicy: authPolicy.optional().describe("The policy of routes that have none of their own."),
  responseTimeout: timeout.optional().describe("How long a check may take."),
  failOpen: flag("Lets a request through when the check fails to answer. Otherwise it gets 403."),
  withRequestBody: requestBody.optional().describe("Shows the server the request's body too."),
});
export type Authorization = z.infer<typeof authorization>;
