/* The differences of docs/platform-teams/from-contour.md that the probes meet. Each rule is narrow, so that it hides no other. */
import { type Probe, valuesOf } from "./probes.ts";

/** `ours` and `theirs` are one observed answer each. Returns the row's subject if the difference is deliberate. */
export function deliberateDifference({ url, options }: Probe, ours, theirs, objects): string | undefined {
  const path = new URL(url).pathname;
  if (options?.servername === "" && ours.status === 421 && theirs.status === 404)
    return "a Host that the fallback certificate does not serve";
  if (
    theirs.status === 403 &&
    ours.status === 200 &&
    filteredReplies(objects).some((prefix) => path.startsWith(prefix))
  )
    return "an IP filter on a direct response";
  if (theirs["request x-var-req-absent-"] === "forged" && !ours["request x-var-req-absent-"])
    return "a header that is set from an empty variable";
  if (options?.headers?.origin === "https://a.loose.test" && !theirs["answer access-control-allow-origin"])
    return "a CORS regex that is also a well-formed URL";
  if (ours["request content-type"]?.startsWith("application/grpc-web") && ours.httpVersion === "1.1")
    return "gRPC-Web to an HTTP/1.1 backend";
  if (isBesideRewrittenDirectory(path, objects)) return "a rewritten /app/ does not match /apple";
  if (ours.status === 403 && theirs.status !== 403 && isOneSlashFromStricter(path, objects))
    return "another spelling of a protected path";
  return undefined;
}

const routesIn = (objects) => valuesOf(objects, "routes").flat();
const pathOf = (node) =>
  [
    ...valuesOf(node.conditions, "prefix"),
    ...valuesOf(node.conditions, "exact").filter((text) => text.startsWith("/")),
  ].join("") || "/";
const stemOf = (path: string) => path.replace(/\/+$/, "");

/** Each route's path, alone and under each include. */
function fullPaths(routes, objects): string[] {
  const above = ["", ...valuesOf(objects, "includes").flat().map(pathOf)];
  return above.flatMap((prefix) => routes.map((route) => (prefix + pathOf(route)).replace(/\/+/g, "/")));
}

function filteredReplies(objects): string[] {
  return routesIn(objects)
    .filter((route) => route.directResponsePolicy && route.ipDenyPolicy)
    .map(pathOf);
}

function isBesideRewrittenDirectory(path: string, objects): boolean {
  const rewritten = fullPaths(
    routesIn(objects).filter((route) => route.pathRewritePolicy),
    objects,
  );
  return rewritten.some(
    (prefix) => prefix.endsWith("/") && path.startsWith(stemOf(prefix)) && !path.startsWith(prefix),
  );
}

/** Of the other spellings, the probes try only a missing or an extra last slash. */
function isOneSlashFromStricter(path: string, objects): boolean {
  const includes = ["", ...valuesOf(objects, "includes").flat().map(pathOf).map(stemOf)];
  const regexes = includes.flatMap((prefix) =>
    valuesOf(routesIn(objects), "regex").map((regex) => new RegExp(`^${prefix}${regex}$`)),
  );
  return (
    regexes.some((regex) => regex.test(`${path}/`) && !regex.test(path)) ||
    fullPaths(routesIn(objects), objects).some(
      (written) => written !== path && stemOf(written) === stemOf(path),
    )
  );
}
