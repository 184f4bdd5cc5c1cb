import { posix } from "node:path";
import { RE2JS } from "re2js";
import { describe, expect, test } from "vitest";
import { Findings } from "../../findings.ts";
import { readRegexRewrite } from "../../policy/regex-rewrite.ts";
import { malformedResults, requestsReaching, rewrittenPath } from "./regex-rewrites.ts";
import { HIDDEN_DOT_SEGMENT } from "./regexes.ts";

function refusing(pattern, replacement, protectedPath) {
  const rewrite = readRegexRewrite(pattern, replacement, new Findings([]));
  const reaching = requestsReaching(rewrite, { kind: "segments", value: protectedPath }, `${protectedPath}/`);
  const all = [[HIDDEN_DOT_SEGMENT], ...malformedResults(rewrite), ...reaching].map((regexes) =>
    regexes.map((regex) => RE2JS.compile(regex)),
  );
  return { rewrite, refuses: (path) => all.some((regexes) => regexes.every((regex) => regex.matches(path))) };
}

/** As the most lenient backend would. */
function asRead(path) {
  const decoded = path.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return posix.normalize(decoded.toLowerCase().replace(/;[^/]*/g, ""));
}

const PIECES = ["/", "/", "/", "a", "b", "A", "ab", ".", "..", ";", "%2f", "%", "61", "-", "x"];

function* somePaths(count) {
  let seed = 19;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  for (let made = 0; made < count; made++)
    yield `/p${Array.from({ length: 1 + random(6) }, () => PIECES[random(PIECES.length)]).join("")}`;
}

describe("a regex rewrite beside a protected path", () => {
  test.for([
    ["/p(/|$)(.*)", "/$2", "/ab"],
    ["(?i)(?:/p/?(.*)).*", "/$1", "/a/b"],
    ["/p(/.*)", "$1", "/ab"],
    ["/p(?:/(?P<rest>.*))?", "/$1", "/ab"],
    ["/p/([^/]*)/(.*)", "/$2/$1", "/a/b"],
    ["/p(.*)-(.*)", "/$1$2", "/ab"],
    ["/p(.*)x", "/a$1", "/ab"],
    ["/p(?:/([^/]*))+", "/$1", "/a"],
    ["/p(?:x|-(.*))", "/a/$1", "/a/b"],
    ["/p(x)?(.*)", "/$1/$2", "/a"],
    ["/p(.*)", "/$1/b", "/a/b"],
  ])("%s to %s lets no request reach %s", ([pattern, replacement, protectedPath]) => {
    const { rewrite, refuses } = refusing(pattern, replacement, protectedPath);
    const matcher = RE2JS.compile(pattern);
    const reaching = [...new Set(somePaths(20_000))].filter(
      (path) =>
        matcher.matches(path) && `${asRead(rewrittenPath(rewrite, path))}/`.startsWith(`${protectedPath}/`),
    );
    // Envoy has decoded escaped letters before it matches.
    const sent = reaching.filter((path) => !path.includes("%61"));
    expect(sent.length).toBeGreaterThan(0);
    expect(sent.filter((path) => !refuses(path))).toEqual([]);
  });

  test.for([
    ["/p(/|$)(.*)", "/$2", ["/p", "/p/", "/p/administer", "/p/x/admin", "/p/v1/x.y;z", "/p/.well-known"]],
    ["/p(/(.*))?", "/$2", ["/p", "/p/v1", "/p/v1/users"]],
    ["/p/(v1|v2)/(.*)", "/$1/$2", ["/p/v1/users", "/p/v2/admin", "/p/v1/"]],
    ["/p(/|$)(.*)", "/v1$1$2", ["/p", "/p/users", "/p/users/admin"]],
  ])("%s to %s serves the other paths", ([pattern, replacement, paths]) => {
    expect(paths.filter(refusing(pattern, replacement, "/v1/admin").refuses)).toEqual([]);
  });
});

test.for([
  ["(", "/", /not an RE2 regex/],
  ["/\\Qa", "/", /not an RE2 regex/],
  ["/(.*)", "/$2", /no such group/],
  ["/(.*)", "x/$1", /start with a slash/],
  ["/(.*)", "/x?id=$1", /only a path/],
  ["/(.*)", "/%2$1", /incomplete escape/],
  ["/(.*)", "/../$1", /segment/],
  ["/(.*)", "/$name", /none of \$1 to \$9/],
])("%s to %s is refused", ([pattern, replacement, message]) => {
  const findings = new Findings([]);
  expect(readRegexRewrite(pattern, replacement, findings)).toBeUndefined();
  expect(findings.problems).toMatchObject([{ message: expect.stringMatching(message) }]);
});
