/* What a RoutePolicy's access controls answer to a request with no credentials. Whether any that it has are right, we cannot tell. */
import type { ApiKeySource, Policy } from "../../model/index.ts";
import type { LocalReply } from "./filters.ts";
import { type HttpRequest, parameterOf } from "./request.ts";

export function hasJwt(request: HttpRequest): boolean {
  return Boolean(
    request.headers.get("authorization")?.includes("Bearer ") || parameterOf("access_token", request),
  );
}

export function refusalWithoutCredentials(policy: Policy, request: HttpRequest): LocalReply | undefined {
  const { headers } = request;
  const lacks = (what: string): LocalReply => ({
    status: 401,
    reason: `the route needs ${what}, and the request has none`,
  });
  if (policy.oidc && !headers.has("cookie") && !headers.has("authorization"))
    return { status: 302, reason: "the request has no session, so it is sent to sign in" };
  if (policy.apiKeyAuth?.some(({ sources }) => !sources.some((source) => hasKey(source, request))))
    return lacks("an API key");
  if (policy.basicAuth && !headers.has("authorization")) return lacks("a password");
  // A session supplies its own token.
  return policy.jwtVerifications && !policy.oidc && !hasJwt(request) ? lacks("a JWT") : undefined;
}

function hasKey({ kind, name }: ApiKeySource, request: HttpRequest): boolean {
  if (kind === "query") return parameterOf(name, request) !== undefined;
  if (kind === "header") return request.headers.has(name.toLowerCase());
  return (request.headers.get("cookie") ?? "").split(";").some((pair) => pair.trim().startsWith(`${name}=`));
}
