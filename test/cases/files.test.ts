/* `check` reads files in every encoding and layout that editors and tools produce. */
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/config/index.ts";
import { checkFiles } from "../../src/inspect/check/index.ts";
import { readPaths } from "../../src/inspect/manifests/index.ts";
import { createCa } from "../../src/pki/issue.ts";
import { object, root, route, service } from "../cluster/objects.ts";
import { asYaml, briefly, check, useFiles } from "../support/files.ts";

const write = useFiles();
const { certificate, key } = await createCa("site");
const objects = [
  service("web/a"),
  object("v1", "Secret", "web/tls", {
    type: "kubernetes.io/tls",
    stringData: { "tls.crt": certificate, "tls.key": key },
  }),
  root("web/site", "site.test", {
    tls: { secretName: "tls" },
    routes: [route("/", "a"), route("no-slash", "a")],
  }),
];
const clean = asYaml(...objects);
const THE_ERROR = ["error PathMatchConditionsNotValid spec.routes[1].conditions[0].prefix"];

async function findingsIn(...paths: string[]) {
  return checkFiles(await readPaths(paths), { settings: defaultSettings, namespace: undefined }, true)
    .findings;
}

const dumped = objects.map((one) => ({
  ...one,
  metadata: {
    ...one.metadata,
    uid: "1",
    resourceVersion: "2",
    generation: 3,
    creationTimestamp: "2024-01-01T00:00:00Z",
    managedFields: [{ manager: "x" }],
  },
  status: { anything: true },
}));

test.for(
  Object.entries({
    clean,
    CRLF: clean.replaceAll("\n", "\r\n"),
    "a BOM": `\uFEFF${clean}`,
    "UTF-16": Buffer.from(`\uFEFF${clean.replaceAll("\n", "\r\n")}`, "utf16le"),
    "big-endian UTF-16": Buffer.from(`\uFEFF${clean}`, "utf16le").swap16(),
    "JSON with tabs": JSON.stringify({ apiVersion: "v1", kind: "List", items: objects }, undefined, "\t"),
    "JSON from jq": objects.map((one) => JSON.stringify(one)).join("\n"),
    "a dump": asYaml({ apiVersion: "v1", kind: "List", items: dumped, metadata: { resourceVersion: "" } }),
    "helm template": `---\n# Source: a.yaml\n---\n\n${clean.replace(/^---\n/gm, "---\n# Source: b.yaml\n")}---\n...\n`,
    "unrelated kinds":
      clean +
      asYaml(
        object("apps/v1", "Deployment", "web/a", { spec: { any: 1 } }),
        object("networking.istio.io/v1", "Gateway", "web/a", {}),
      ),
    "anchors and merge keys": `${asYaml(...objects.slice(0, 2))}---
apiVersion: projectcontour.io/v1
kind: HTTPProxy
metadata: {name: site, namespace: web}
spec:
  virtualhost: {fqdn: site.test, tls: {secretName: tls}}
  routes:
  - &base {services: [{name: a, port: 0120}], permitInsecure: no, conditions: [{prefix: /}]}
  - {<<: *base, conditions: [{prefix: no-slash}]}
`,
  }),
)("%s reads as the clean file does", async ([name, content]) => {
  expect(briefly(await findingsIn(write(`${name}.yaml`, content)))).toEqual(THE_ERROR);
});

test("a finding has the line and column of its field, whatever the line ends are", async () => {
  const lines = clean.split("\n");
  const line = lines.findIndex((text) => text.includes("no-slash"));
  for (const content of [clean, `\uFEFF${clean.replaceAll("\n", "\r\n")}`]) {
    const file = write("placed.yaml", content);
    expect(await findingsIn(file)).toMatchObject([
      { file, line: line + 1, column: lines[line].indexOf("prefix") + 1 },
    ]);
  }
});

const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join(
  "\n",
);

test.for([
  ["Tab", 3, "kind: Service\nmetadata:\n\tname: a\n"],
  ["DuplicateKey", 3, "kind: Service\nspec: {}\nkind: Secret\n"],
  ["UnrenderedTemplate", 2, "kind: Service\nname: {{ .Values.name }}\n"],
  ["UnrenderedTemplate", 2, "kind: Service\n{{- if .Values.on }}\nname: a\n{{- end }}\n"],
  ["NotYAML", 2, "kind: Service\nfqdn: *.example.com\n"],
  ["NoKind", 1, "apiVersion: v1\nmetadata: {name: a}\n"],
  ["TooDeep", 1, `a: ${"[".repeat(100_000)}`],
  ["TooManyAliases", 13, `a0: &a0 x\n${bomb}\n`],
] as const)("%s is reported with its line, and hides nothing after it", ([reason, line, text]) => {
  const findings = check(`${text}\n${clean}`);
  expect(briefly(findings)).toEqual([`error ${reason}`, ...THE_ERROR]);
  expect(findings[0].line).toBe(line);
});

test("a folder is read to any depth, each file once, and a bad file hides no other", async () => {
  const folder = dirname(write("folder/1-huge.yaml", Buffer.alloc(33 * 1024 * 1024, "#")));
  write("folder/2-binary.yaml", Buffer.from([1, 2, 0, 0, 3]));
  write("folder/3-values.yaml", "replicas: 2\n");
  write("folder/4/deep/site.yml", clean);
  write("folder/.git/config.yaml", "\t");
  write("folder/README.md", "\t");
  symlinkSync(folder, join(folder, "loop"));
  expect(briefly(await findingsIn(folder))).toEqual([
    "error TooLarge",
    "error NotText",
    "warning NotAnObject",
    ...THE_ERROR,
  ]);
});

test("no message quotes a Secret", () => {
  const head = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n";
  for (const body of [
    "data: {key: hunter2!}",
    'data: {key: "hunter2}',
    "data:\n  key: |hunter2\n",
    "data:\n  key: *hunter2",
    "data: hunter2",
    "data:\n  key: a: hunter2",
  ]) {
    const findings = check(head + body);
    expect(findings, body).not.toEqual([]);
    expect(JSON.stringify(findings)).not.toContain("hunter2");
  }
});

test("an empty input is not passed in silence", async () => {
  expect(briefly(await findingsIn(write("empty.yaml", "---\n# nothing\n")))).toEqual(["warning Empty"]);
});
