import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ROWS } from "../../src/dag/ingress/nginx/table.ts";
import { hostGrant, ingress, ingressPath, service } from "../cluster/objects.ts";
import { nginxObject, nginxSettings, problemsOfIngress } from "../support/nginx.ts";
import { Offline } from "../support/offline.ts";

const services = ["a/web", "b/web"].map((key) => service(key));
const cluster = (...objects) => new Offline([...services, ...objects], nginxSettings());
const at = (offline: Offline, path: string, host = "shop.test") => offline.answer({ host, path });

describe("the table", () => {
  test("has ingress-nginx's 136 annotations and its 2 aliases", () => {
    expect(ROWS.size).toBe(136);
    expect([...ROWS.values()].flatMap(({ alias }) => alias ?? []).sort()).toEqual([
      "limit-whitelist",
      "whitelist-source-range",
    ]);
  });

  test("a name that does not exist warns and still serves", () => {
    const offline = cluster(nginxObject("a/app", "shop.test", { annotations: { "rate-limit": "1" } }));
    expect(at(offline, "/")).toBe("a/web");
    expect(problemsOfIngress(offline, "a/app")).toEqual([
      expect.stringMatching(/^warning IgnoredAnnotation .*rate-limit.*not one of/),
    ]);
  });

  test.for([...ROWS].filter(([, { support }]) => support === "notServed"))(
    "%s is reported by name",
    ([name, row]) => {
      const offline = cluster(
        nginxObject("a/app", "shop.test", {
          annotations: { [name]: name === "mirror-request-body" ? "off" : "7" },
        }),
      );
      expect(problemsOfIngress(offline, "a/app").join("\n")).toContain(`nginx.ingress.kubernetes.io/${name}`);
      expect(at(offline, "/")).toBe(row.controlsAccess ? 503 : "a/web");
    },
  );
});

describe("classes", () => {
  test("the class nginx is served only if it is listed", () => {
    expect(new Offline([...services, nginxObject("a/app", "shop.test")]).host("shop.test")).toBeUndefined();
  });

  test("an Ingress of another class compiles as it does without the key", () => {
    const other = ingress("a/other", "other.test", [ingressPath("/text", "web", "ImplementationSpecific")]);
    const beside = cluster(other, nginxObject("a/app", "shop.test"));
    expect(beside.host("other.test")).toEqual(new Offline([...services, other]).host("other.test"));
  });
});

describe("between namespaces", () => {
  const PROTECTED = { "configuration-snippet": "allow 192.0.2.1; deny all;" };
  const REGEX = { "use-regex": "true" };
  const pair = (older: [string, object], younger: [string, object]) => {
    const [a, b] = [older, younger].map(([path, annotations]) => ({ paths: { [path]: "web" }, annotations }));
    const objects = [nginxObject("a/app", "shop.test", a, 1), nginxObject("b/app", "shop.test", b, 2)];
    return new Offline([...services, ...objects], nginxSettings({ allowSnippets: true }));
  };
  const errorsOf = (offline: Offline) =>
    problemsOfIngress(offline, "b/app").filter((text) => text.startsWith("error"));

  test.for([
    ["/admin", {}, "/admin/users", {}],
    ["/admin", {}, "/ADMIN/users", REGEX],
    ["/Admin", {}, "/admin/users", REGEX],
    ["/admin", {}, "/(?:other|admin/users)", REGEX],
    ["/admin", {}, "/other|/admin/users", REGEX],
    ["/admin(/|$)(.*)", REGEX, "/admin/users/and/more", {}],
    ["/....", REGEX, "/admin/users", {}],
  ] as const)(
    "under a protected %s %o, a younger %s %o gets nothing",
    ([older, ofOlder, younger, ofYounger]) => {
      const offline = pair([older, { ...PROTECTED, ...ofOlder }], [younger, ofYounger]);
      expect(errorsOf(offline)).toContainEqual(expect.stringContaining("UnderStricterGuard"));
    },
  );

  test.for([
    ["/(.*)", "/oauth2"],
    ["/?(.*)", "/oauth2"],
    ["/()(.*)", "/oauth2/x"],
    ["/app(/|$)(.*)", "/application-of-b"],
    ["/apps(/|$)(.*)", "/app(/|$)(.*)(.*)"],
  ])("beside a protected %s, a younger %s serves", ([older, younger]) => {
    const offline = pair([older, { ...PROTECTED, ...REGEX }], [younger, younger.includes("(") ? REGEX : {}]);
    expect(errorsOf(offline)).toEqual([]);
  });

  test("regexes with different beginnings take nothing from each other, and are not told so", () => {
    const offline = pair(["/a(/|$)(.*)", REGEX], ["/ab(/|$)(.*)", REGEX]);
    expect(problemsOfIngress(offline, "b/app")).toEqual([]);
  });

  test("an Ingress that may not use the host says nothing about it", () => {
    const owner = [
      hostGrant("shop", ["shop.test"], ["a"]),
      nginxObject("a/app", "shop.test", { paths: { "/a": "web" } }, 2),
    ];
    const stranger = nginxObject("b/app", "shop.test", {
      tls: "missing",
      annotations: { ...REGEX, "server-snippet": "return 403;" },
    });
    expect(cluster(...owner, stranger).host("shop.test")).toEqual(cluster(...owner).host("shop.test"));
  });
});

describe("a change", () => {
  test("to one of a host's Ingresses leaves the routes of the others as they are", () => {
    const app = (n: number, annotations = {}) =>
      nginxObject(`a/app-${n}`, "shop.test", {
        paths: { [`/app-${n}/(.*)`]: "web" },
        annotations: { "rewrite-target": "/$1", ...annotations },
      });
    const offline = cluster(...Array.from({ length: 200 }, (_, n) => app(n)));
    const before = new Set(offline.host("shop.test").routes);
    const changed = offline.apply(app(7, { "x-forwarded-prefix": "/app-7" }));
    const rebuilt = offline.host("shop.test").routes.filter((route) => !before.has(route));
    expect(rebuilt.map(({ member }) => member.object)).toEqual(["Ingress/a/app-7"]);
    expect(changed).toEqual([
      expect.stringContaining("ingress_defaultcert/"),
      expect.stringContaining("ingress_http/"),
    ]);
  });

  test("that adds a host without a certificate changes no listener", () => {
    const changed = cluster(nginxObject("a/app", "shop.test")).apply(nginxObject("a/new", "new.test"));
    expect(changed.filter((key) => key.includes("listener"))).toEqual([]);
  });

  test("gives what a fresh build does", () => {
    const annotations = fc.subarray([
      ["use-regex", "true"],
      ["rewrite-target", "/$1"],
      ["app-root", "/home"],
      ["server-snippet", "location /x { deny all; }"],
      ["server-alias", "alias.test"],
      ["canary", "true"],
    ]);
    const edit = fc
      .tuple(
        fc.constantFrom("a/one", "a/two", "b/one"),
        fc.constantFrom("shop.test", "*.test", "alias.test", undefined),
        fc.constantFrom("/", "/a/", "/(.*)"),
        annotations,
        fc.constantFrom(undefined, "missing"),
        fc.integer({ min: 1, max: 3 }),
      )
      .map(([key, host, path, entries, tls, day]) =>
        nginxObject(
          key,
          host,
          { paths: { [path]: "web" }, annotations: Object.fromEntries(entries), tls },
          day,
        ),
      );
    const settings = nginxSettings({ allowSnippets: true });
    const check = (edits): void => {
      const offline = new Offline(services, settings);
      for (const object of edits) offline.apply(object);
      expect(offline.output()).toEqual(new Offline([...services, ...edits], settings).output());
    };
    fc.assert(fc.property(fc.array(edit, { minLength: 3, maxLength: 6 }), check), { seed: 20, numRuns: 25 });
  });
});
