import type { HeaderModifierSpec } from "../../api/index.ts";
import type { Limits } from "../../config/index.ts";
import { type Header, type HeaderEdits, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import {
  asRequestEdits,
  asResponseEdits,
  checkHost,
  checkName,
  checkValue,
  isHost,
} from "../policy/header-checks.ts";

const FAULT = "GatewayError/UnsupportedValue";

export function readRequestEdits(
  spec: HeaderModifierSpec,
  limits: Limits,
  findings: Findings,
): { edits: HeaderEdits; host: string | undefined } {
  const index = spec.set.findIndex(({ name }) => isHost(name));
  const host = spec.set[index]?.value;
  if (host !== undefined) checkHost(host, FAULT, findings.at("set", index, "value"));
  return { edits: asRequestEdits(readEdits(spec, findings, index), limits, findings), host };
}

export function readResponseEdits(spec: HeaderModifierSpec, findings: Findings): HeaderEdits {
  return asResponseEdits(readEdits(spec, findings), findings);
}

/** `hostIndex` is the entry of `set` that rewrites the Host, which is no ordinary edit. */
function readEdits(spec: HeaderModifierSpec, findings: Findings, hostIndex = -1): HeaderEdits {
  const set = readList(spec.set, findings.at("set"), hostIndex);
  const add = readList(spec.add, findings.at("add"), -1);
  for (const [index, name] of spec.remove.entries()) checkEditable(name, findings.at("remove", index));
  const remove = [...new Set(spec.remove.map((name) => name.toLowerCase()))];
  const names = [...[...set, ...add].map(({ name }) => name), ...remove];
  for (const name of new Set(names.filter((one, index) => names.indexOf(one) < index)))
    findings.warn(
      "RouteError/IgnoredField",
      `${quote(name)} has several actions, which run as remove, set, add; keep one`,
    );
  return { set, add, remove };
}

/** If two entries have the same name, the specification keeps the first. */
function readList(list: HeaderModifierSpec["set"], findings: Findings, skipped: number): Header[] {
  const seen = new Set<string>();
  return list.flatMap(({ name: written, value }, index) => {
    const name = written.toLowerCase();
    if (seen.has(name))
      return (
        findings
          .at(index)
          .warn("RouteError/IgnoredField", `only the first entry for ${quote(name)} counts`) ?? []
      );
    seen.add(name);
    if (index === skipped) return [];
    checkEditable(written, findings.at(index, "name"));
    checkValue(value, FAULT, findings.at(index, "value"));
    return [{ name, value: [{ text: value }] }];
  });
}

function checkEditable(name: string, findings: Findings): void {
  if (isHost(name)) findings.error(FAULT, "Host can only be set, on a request");
  else checkName(name, new Set(), FAULT, findings);
}

/** Combines two lists of edits into one with the same effect. Envoy removes first, then sets, then adds. */
export function chainEdits(first: HeaderEdits | undefined, second: HeaderEdits): HeaderEdits {
  if (!first) return second;
  const undone = new Set([...second.remove, ...second.set.map(({ name }) => name)]);
  const kept = (headers: readonly Header[] = []): Header[] => headers.filter(({ name }) => !undone.has(name));
  return {
    set: [...kept(first.set), ...second.set],
    add: [...kept(first.add), ...(second.add ?? [])],
    remove: [...new Set([...first.remove, ...second.remove])],
  };
}
