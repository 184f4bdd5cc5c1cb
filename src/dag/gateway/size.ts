import type { RuleMatchSpec, RuleSpec } from "../../api/index.ts";
import { bytesOf, copiesOf, expandedSize, instructionsIn, sumOf } from "../hosts/size.ts";
import type { Attachment } from "./attachment.ts";

/** A rule is built for each of its matches and backends, under each name on each listener. */
export function weighRoute(rules: readonly RuleSpec[], attachments: readonly Attachment[]): number {
  const ofRules = sumOf(rules, ({ matches = [], backendRefs, ...shared }) => {
    const lots = backendRefs.some(({ filters }) => filters) ? backendRefs.length : 1;
    return bytesOf(matches) * lots + (matches.length || 1) * (bytesOf(backendRefs) + bytesOf(shared) * lots);
  });
  const seats = attachments.flatMap((attachment) => attachment.seats);
  const instructions = instructionsIn(rules.flatMap(({ matches = [] }) => matches.flatMap(regexesIn)));
  return expandedSize({ bytes: ofRules, instructions }, sumOf(seats, ({ name }) => copiesOf(name)) || 1);
}

function regexesIn({ path, method, headers = [], queryParams = [] }: RuleMatchSpec): (string | undefined)[] {
  const isRegex = (test: { type: string } | undefined): boolean => test?.type === "RegularExpression";
  const call = typeof method === "object" && isRegex(method) ? [method.service, method.method] : [];
  return [...call, ...[path, ...headers, ...queryParams].filter(isRegex).map((test) => test?.value)];
}
