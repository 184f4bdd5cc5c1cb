/* The headers that ingress-nginx's ConfigMap sets and hides. Those that it sets are in ConfigMaps of their own. */
import { configMapKey, type Secret } from "../../../api/index.ts";
import { splitList } from "../../../config/index.ts";
import { type Header, type HeaderPolicy, quote } from "../../../model/index.ts";
import type { ClusterContext } from "../../context.ts";
import { Findings } from "../../findings.ts";
import {
  asRequestEdits,
  asResponseEdits,
  checkName,
  checkValue,
  isHost,
} from "../../policy/header-checks.ts";
import { readConfigMapEntries } from "../../refs/config-maps.ts";
import { IGNORED } from "../parser.ts";
import type { NginxConfig } from "./config.ts";
import { expandVariables, type Variables } from "./variables.ts";

export const HEADER_KEYS = ["proxy-set-headers", "add-headers", "hide-headers"] as const;

/** The keys, among the Secrets, of the ConfigMaps that ingress-nginx's names. */
export function headerConfigMapsOf(configMap: Secret | undefined): string[] {
  const names = [configMap?.data["proxy-set-headers"], configMap?.data["add-headers"]];
  return [...new Set(names.flatMap((name) => (name?.trim() ? configMapKey(name.trim()) : [])))];
}

/** `findings` are at the ConfigMap's `data`, and get only warnings. */
export function readHeaderConfigMaps(
  { entries }: NginxConfig,
  variables: Variables,
  context: ClusterContext,
  findings: Findings,
): HeaderPolicy {
  const [ofRequest, ofResponse] = [findings.at("proxy-set-headers"), findings.at("add-headers")];
  const read = (name: string | undefined, field: Findings): Header[] =>
    name?.trim() ? readHeaders(name.trim(), variables, context, field) : [];
  const hidden = splitList(entries["hide-headers"] ?? "").filter((name) =>
    isUsable(name, "", findings.at("hide-headers")),
  );
  const { everywhere } = context.settings.routing.limits;
  return {
    request: asRequestEdits(
      { set: read(entries["proxy-set-headers"], ofRequest), remove: [] },
      everywhere,
      ofRequest,
    ),
    response: asResponseEdits(
      { set: read(entries["add-headers"], ofResponse), remove: hidden.map((name) => name.toLowerCase()) },
      ofResponse,
    ),
  };
}

function readHeaders(
  key: string,
  variables: Variables,
  context: ClusterContext,
  findings: Findings,
): Header[] {
  const found = readConfigMapEntries(key, context);
  if ("fault" in found) return findings.warn(IGNORED, `ConfigMap ${quote(key)} ${found.fault}`) ?? [];
  return [...found.entries].flatMap(([name, written]) => {
    const text = written.trim();
    if (!isUsable(name, text, findings)) return [];
    const value = expandVariables(text, variables);
    if (typeof value !== "string") return { name: name.toLowerCase(), value };
    return findings.warn(IGNORED, `${quote(name)} is left out, because it uses ${value}`) ?? [];
  });
}

function isUsable(name: string, value: string, findings: Findings): boolean {
  const own = new Findings([]);
  checkName(name, new Set(), IGNORED, own);
  checkValue(value, IGNORED, own);
  const fault = isHost(name) ? "Host cannot be edited here" : own.problems[0]?.message;
  if (fault) findings.warn(IGNORED, `${quote(name)} is left out: ${fault}`);
  return !fault;
}
