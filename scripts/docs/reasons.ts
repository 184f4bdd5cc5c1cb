import { readdirSync, readFileSync } from "node:fs";
import { type Code, splitCode } from "../../src/model/index.ts";
import { conditionReasons, problemReasons } from "../../src/model/reasons/index.ts";
import { code, type Page, page, table } from "./markdown.ts";

const STATUS = new URL("../../src/status/", import.meta.url);

/** The ways in which the status builders write out a reason. */
const LITERAL =
  /(?:\breason: |\bready\(\s*"\w+",\s*|\bnot\(\s*|\bcondition\(\s*[\w"]+,\s*[^,]+,\s*)"([A-Z]\w+)"/g;

export function reasonsPage(): Page {
  const problems = Object.entries(problemReasons)
    .map(([one, meaning]) => ({ meaning, ...splitCode(one as Code) }))
    .sort((a, b) => (`${a.reason} ${a.type}` < `${b.reason} ${b.type}` ? -1 : 1));
  const body = `
# Reasons

A reason is the one word that says why a condition has its status, or what kind of fault an object has.
The same word appears in status, in Events, in metrics, in the access log and in the output of \`bulkhead status\` and \`bulkhead check\`.
Reasons do not change between releases, so scripts and alerts may rely on them. Messages may change.

## Reasons of conditions

A condition that is False because of a fault has that fault's reason, from the next table. Otherwise it has one of these.

${table(
  ["Reason", "Condition", "Meaning"],
  Object.entries(conditionReasons).map(([reason, [types, meaning]]) => [code(reason), types, meaning]),
)}

## Reasons of faults

Each fault also has a message, which starts with the field that is wrong. An HTTPProxy's status shows the type beside the reason.
[The failure model](failure-model.md) says what happens to requests.

${table(
  ["Reason", "Type", "Meaning"],
  problems.map(({ reason, type, meaning }) => [code(reason), type, meaning]),
)}`;
  const described = new Set([
    ...Object.keys(conditionReasons),
    ...problems.flatMap(({ reason, meaning }) => (meaning ? reason : [])),
  ]);
  const all = new Set([...problems.map(({ reason }) => reason), ...reasonsInStatusBuilders()]);
  return page(
    "reasons.md",
    body,
    [...all].filter((reason) => !described.has(reason)),
  );
}

function reasonsInStatusBuilders(): string[] {
  return readdirSync(STATUS, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts") && !file.endsWith(".test.ts"))
    .flatMap((file) => [...readFileSync(new URL(file, STATUS), "utf8").matchAll(LITERAL)])
    .map(([, reason = ""]) => reason);
}
