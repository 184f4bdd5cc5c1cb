import type { HeaderModifierSpec } from "../../api/index.ts";
import type { Limits } from "../../config/index.ts";
import type { Header, HeaderEdits } from "../../model/index.ts";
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
function readEdits(
  { set, add, remove }: HeaderModifierSpec,
  findings: Findings,
  hostIndex = -1,
): HeaderEdits {
  const readList = (list: HeaderModifierSpec["set"], field: string, skipped: number): Header[] => {
    const seen = new Set<string>();
    return list.flatMap(({ name, value }, index) => {
      if (index === skipped) return [];
      checkEditable(name, seen, findings.at(field, index, "name"));
      checkValue(value, FAULT, findings.at(field, index, "value"));
      return [{ name: name.toLowerCase(), value: [{ text: value }] }];
    });
  };
  const removed = new Set<string>();
  for (const [index, name] of remove.entries()) checkEditable(name, removed, findings.at("remove", index));
  return { set: readList(set, "set", hostIndex), add: readList(add, "add", -1), remove: [...removed] };
}

function checkEditable(name: string, seen: Set<string>, findings: Findings): void {
  if (isHost(name)) findings.error(FAULT, "Host can only be set, on a request");
  else checkName(name, seen, FAULT, findings);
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
