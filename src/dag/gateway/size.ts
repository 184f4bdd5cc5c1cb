import type { RuleMatchSpec, RuleSpec } from "../../api/index.ts";
import { bytesOf, copiesOf, expandedSize, instructionsIn, sumOf } from "../hosts/size.ts";
import type { Attachment } from "./attachment.ts";

/** A rule is built for each of its matches and backends, under each name on each listener. */
export function sizeOfRoute(rules: readonly RuleSpec[], attachments: readonly Attachment[]): number {
  const ofRules = sumOf(rules, ({ matches = [], backendRefs, ...shared }) => {
    const actions = backendRefs.some(({ filters }) => filters) ? backendRefs.length : 1;
    return (
      bytesOf(matches) * actions + (matches.length || 1) * (bytesOf(backendRefs) + bytesOf(shared) * actions)
    );
  });
  const hostnames = attachments.flatMap((attachment) => attachment.hostnames);
  const instructions = instructionsIn(rules.flatMap(({ matches = [] }) => matches.flatMap(regexesIn)));
  return expandedSize({ bytes: ofRules, instructions }, sumOf(hostnames, ({ name }) => copiesOf(name)) || 1);
}

function regexesIn({ path, method, headers = [], queryParams = [] }: RuleMatchSpec): (string | undefined)[] {
  const isRegex = (test: { type: string } | undefined): boolean => test?.type === "RegularExpression";
  const call = typeof method === "object" && isRegex(method) ? [method.service, method.method] : [];
  return [...call, ...[path, ...headers, ...queryParams].filter(isRegex).map((test) => test?.value)];
}
