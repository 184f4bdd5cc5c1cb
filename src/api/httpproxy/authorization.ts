import { z } from "zod";
import { flag, int32, nonEmptyText, optionalText, timeout } from "../fields.ts";

export const authPolicy = z.object({
  disabled: flag("Lets requests through without asking the authorization server."),
  context: z
    .record(z.string(), z.string())
    .optional()
    .describe(
      "Keys and values that are sent to the server with each check. A route's entries override the host's.",
    ),
});
export type AuthPolicy = z.infer<typeof authPolicy>;

const extensionReference = z.object({
  apiVersion: nonEmptyText.optional().describe("Only `projectcontour.io/v1alpha1` is known."),
  name: nonEmptyText.optional().describe("The ExtensionService's name."),
  namespace: nonEmptyText.optional().describe("Its namespace, if it is not this one."),
});

export const requestBody = z.object({
  maxRequestBytes: int32({ minimum: 1 })
    .default(1024)
    .describe("How many bytes of a request's body Envoy buffers for the check."),
  allowPartialMessage: flag(
    "Sends only the start of a body that is longer than `maxRequestBytes`. Otherwise such a request gets 413.",
  ),
  packAsBytes: flag("Sends the body as bytes, not as UTF-8 text."),
});

const headerNames = z.array(
  z.object({
    exact: optionalText("Matches the header that has this name."),
    prefix: optionalText("Matches the headers whose name starts with this text."),
    suffix: optionalText("Matches the headers whose name ends with this text."),
    contains: optionalText("Matches the headers whose name contains this text."),
    ignoreCase: flag("Changes nothing: names are always compared without regard to letter case."),
  }),
);
export type HeaderNames = z.infer<typeof headerNames>;

export const httpSettings = z.object({
  pathPrefix: optionalText("A prefix that is put in front of the request's path in each check."),
  allowedAuthorizationHeaders: headerNames
    .optional()
    .describe("The request headers that the server sees, beside Host and Authorization."),
  allowedUpstreamHeaders: headerNames
    .optional()
    .describe("The headers of the server's response that the backend gets when a request is allowed."),
});

export const authorization = z.object({
  serviceType: z
    .enum(["grpc", "http"])
    .optional()
    .describe("The protocol that the authorization server speaks. The default is `grpc`."),
  httpSettings: httpSettings.optional().describe("Settings for an authorization server of type `http`."),
  extensionRef: extensionReference.optional().describe("The ExtensionService of the authorization server."),
  authPolicy: authPolicy
    .optional()
    .describe("The authorization settings for routes that have no `authPolicy` of their own."),
  responseTimeout: timeout.optional().describe("How long a check may take."),
  failOpen: flag(
    "Lets a request through if the authorization server does not answer. Otherwise the request gets 403.",
  ),
  withRequestBody: requestBody
    .optional()
    .describe("Sends the request's body to the authorization server too."),
});
export type Authorization = z.infer<typeof authorization>;
