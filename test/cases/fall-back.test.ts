import { expect, test } from "vitest";
import { createCa } from "../../src/pki/issue.ts";
import { caSecret, child, httpProxy, include, root, route, service, tlsSecret } from "../cluster/objects.ts";
import { Offline } from "../support/offline.ts";

const pair = await createCa("test");
const support = [service("web/a"), service("web/b"), caSecret("web/ca", pair), tlsSecret("web/tls", pair)];
const optedIn = (generation) => ({
  uid: "1",
  generation,
  creationTimestamp: "2025",
  annotations: { "bulkhead.dev/on-invalid": "FallBack" },
});
const site = (generation, spec, fqdn = "site.test") => root("web/site", fqdn, spec, optedIn(generation));
const get = (controller, path = "/") => controller.answer({ host: "site.test", path });

const good = route("/", "a");
const typo = route("/typo", "gone");
const tls = { secretName: "tls" };
const validated = (name, caSecretName = "ca") =>
  route("/", name, {
    services: [{ name, port: 80, validation: { caSecret: caSecretName, subjectName: "x" } }],
  });
const edited = (before, after, ...others) =>
  new Offline([...support, ...others, site(2, after)]).record(site(1, before));

test.for([
  ["a missing Service", { routes: [good] }, { routes: [route("/", "gone")] }],
  ["a missing include", { routes: [good] }, { routes: [good], includes: [include("/x", "web/gone")] }],
  ["nothing at all", { routes: [good] }, {}],
  ["a misspelt certificate", { tls, routes: [good] }, { tls: { secretName: "gone" }, routes: [good] }],
  [
    "a misspelt Service behind the same validation",
    { routes: [validated("a")] },
    { routes: [validated("gone")] },
  ],
  ["an error beside a guard that is removed", { routes: [validated("a")] }, { routes: [good, typo] }],
  [
    "an error beside a wider grant",
    { routes: [good], allowChildren: [] },
    { routes: [typo], allowChildren: [{ namespaces: ["*"] }] },
  ],
])("falls back from %s", ([, before, after]) => {
  const controller = edited(before, after);
  expect(controller.report("web/site")).toMatchObject({
    fallback: { generation: 1 },
    object: { generation: 2 },
    recording: "settled",
  });
  expect(controller.output().resources).toEqual(
    new Offline([...support, site(1, before)]).output().resources,
  );
});

test.for([
  ["adds validation", { routes: [good] }, { routes: [validated("a"), typo] }],
  ["breaks validation", { routes: [validated("a")] }, { routes: [validated("a", "gone")] }],
  ["adds TLS", { routes: [good] }, { tls: { secretName: "gone" }, routes: [good] }],
  [
    "adds an IP filter",
    { routes: [good] },
    { routes: [good, route("/admin", "a", { ipAllowPolicy: [{ source: "Peer", cidr: "10/8" }] })] },
  ],
  [
    "takes an exemption from authorization away",
    { routes: [route("/", "a", { authPolicy: { disabled: true } })] },
    { routes: [good, route("/new", "gone")] },
  ],
  [
    "raises the TLS version",
    { tls, routes: [good] },
    { tls: { ...tls, minimumProtocolVersion: "1.3" }, routes: [good, typo] },
  ],
  [
    "ends permitInsecure",
    { tls, routes: [{ ...good, permitInsecure: true }] },
    { tls, routes: [good, typo] },
  ],
  [
    "closes a part to plain HTTP",
    { tls, routes: [{ ...good, permitInsecure: true }] },
    { tls, routes: [{ ...good, permitInsecure: true }, typo] },
  ],
  [
    "revokes a grant",
    { routes: [good], allowChildren: [{ namespaces: ["*"] }] },
    { routes: [good, typo], allowChildren: [] },
  ],
])("drops, and says why, when the edit %s", ([, before, after]) => {
  const controller = edited(before, after);
  expect(controller.problems("web/site").at(-1)).toBe(
    "warning SpecError/CannotFallBack metadata.annotations.bulkhead.dev/on-invalid",
  );
  expect(controller.output().resources).toEqual(new Offline([...support, site(2, after)]).output().resources);
});

test("an error that the old spec now has too is no reason to fall back, wherever it has moved", () => {
  const controller = edited({ routes: [typo, good] }, { routes: [route("/", "b"), typo] });
  expect([get(controller), controller.report("web/site").fallback]).toEqual(["web/b", undefined]);
});

test("the old spec's references are resolved afresh", () => {
  const controller = edited({ routes: [good, route("/b", "b")] }, { routes: [typo] });
  controller.delete(service("web/b"));
  expect([get(controller), get(controller, "/b")]).toEqual(["web/a", 503]);
  expect(controller.report("web/site").problems.at(-1).message).toContain("in generation 1, which serves");
});

test("errors that show only in a tree count: a host that is taken, a parent that is missing, an inherited clash", () => {
  const older = root("web/older", "taken.test", { routes: [route("/", "b")] }, { creationTimestamp: "2020" });
  expect(
    get(
      new Offline([...support, older, site(2, { routes: [good] }, "taken.test")]).record(
        site(1, { routes: [good] }),
      ),
    ),
  ).toBe("web/a");

  const onHeader = (exact) => ({ header: { name: "x", exact } });
  const parent = root("web/parent", "site.test", {
    allowChildren: [{ namespaces: ["web"], conditions: [onHeader("1")] }],
  });
  const before = child("web/app", ["web/parent"], { routes: [good] }, optedIn(1));
  for (const after of [
    child("web/app", ["web/parnet"], { routes: [good] }, optedIn(2)),
    child("web/app", ["web/parent"], { routes: [{ ...good, conditions: [onHeader("2")] }] }, optedIn(2)),
  ]) {
    const controller = new Offline([...support, parent, after]).record(before);
    expect(controller.answer({ host: "site.test", path: "/", headers: { x: "1" } })).toBe("web/a");
    expect(controller.problems("web/parent")).toEqual([
      "warning IncludeError/ChildHasErrors spec.allowChildren[0]",
    ]);
  }
});

test("a record is due only for a valid spec of an object that asked", () => {
  const recordingOf = (object) => new Offline([...support, object]).report("web/site").recording;
  const annotated = (value) =>
    root("web/site", "site.test", { routes: [good] }, { annotations: { "bulkhead.dev/on-invalid": value } });
  const huge = Array.from({ length: 250 }, (_, n) => ({
    conditions: [{ prefix: `/${n}` }],
    directResponsePolicy: { statusCode: 200, body: "x".repeat(4000) },
  }));
  const objects = [
    site(1, { routes: [good] }),
    site(1, { routes: [typo] }),
    site(1, { routes: huge }),
    httpProxy("web/site"),
    annotated("Drop"),
    annotated("fallback"),
  ];
  expect(objects.map(recordingOf)).toEqual(["due", "settled", "outgrown", "unwanted", "unwanted", "settled"]);
});
