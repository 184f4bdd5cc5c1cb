import { expect, test } from "vitest";
import { httpProxySpec } from "./httpproxy/spec.ts";
import { readRecord, readRecordOwner, recordAsConfigMap } from "./record.ts";

const owner = { kind: "HTTPProxy", namespace: "web", name: "site", uid: "1234" };
const spec = { virtualhost: { fqdn: "site.test" }, routes: [{ services: [{ name: "a", port: 80 }] }] };

// Clusters hold records in exactly this form. It must stay readable: add a case for a new version, and leave this one.
const VERSION_1 = {
  metadata: {
    name: "bulkhead-last-valid-1234",
    labels: { "bulkhead.dev/last-valid-spec": "HTTPProxy" },
    annotations: { "bulkhead.dev/object": "web/site" },
  },
  data: {
    "record.json":
      '{"version":1,"uid":"1234","generation":7,"spec":{"virtualhost":{"fqdn":"site.test"},"routes":[{"services":[{"name":"a","port":80}]}]}}',
  },
};

test("version 1 is what is written, and it opens whole", () => {
  expect(recordAsConfigMap(owner, { generation: 7, spec })).toEqual(VERSION_1);
  expect(readRecordOwner(VERSION_1)).toEqual(owner);
  expect(readRecord(VERSION_1, "1234", httpProxySpec)).toEqual({ generation: 7, spec });
});

test.for([
  ["is damaged", (json) => json.slice(0, 40)],
  ["is damaged", (json) => json.replace("1234", "9999")],
  ["is damaged", (json) => json.replace('"port":80', '"port":"x"')],
  ["has format version 2, from a newer Bulkhead", () => '{"version":2}'],
  ["is too large", (json) => json + " ".repeat(1_000_000)],
])("a record that %s is not used", ([fault, spoil]) => {
  const spoiled = { ...VERSION_1, data: { "record.json": spoil(VERSION_1.data["record.json"]) } };
  expect(readRecord(spoiled, "1234", httpProxySpec)).toEqual({ fault });
});
