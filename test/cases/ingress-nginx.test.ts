import { describe, expect, test } from "vitest";
import { ROWS } from "../../src/dag/ingress/nginx/table.ts";
import { ingress, ingressPath, service } from "../cluster/objects.ts";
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
      const offline = cluster(nginxObject("a/app", "shop.test", { annotations: { [name]: "7" } }));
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
