import { z } from "zod";
import { fieldsOf } from "./lenient.ts";

const requirement = z.object({
  key: z.string().describe("The label to test."),
  operator: z
    .enum(["In", "NotIn", "Exists", "DoesNotExist"])
    .describe("How the label is compared with `values`."),
  values: z
    .array(z.string())
    .optional()
    .describe("The values to compare the label with, for `In` and `NotIn`."),
});

export const labelSelector = z.object({
  matchLabels: z.record(z.string(), z.string()).optional().describe("Each label must have this value."),
  matchExpressions: z.array(requirement).optional().describe("All of these must match."),
});
export type LabelSelector = z.infer<typeof labelSelector>;

export type Labels = ReadonlyMap<string, string>;

export function readLabels(raw: unknown): Labels {
  const labels = Object.entries(fieldsOf(fieldsOf(fieldsOf(raw).metadata).labels));
  return new Map(labels.map(([name, value]) => [name, String(value)]));
}

/** As everywhere in Kubernetes, an empty selector selects everything. */
export function selects({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: Labels): boolean {
  const holds = ({ key, operator, values = [] }: z.infer<typeof requirement>): boolean => {
    const isListed = values.some((value) => value === labels.get(key));
    return { In: isListed, NotIn: !isListed, Exists: labels.has(key), DoesNotExist: !labels.has(key) }[
      operator
    ];
  };
  return (
    Object.entries(matchLabels).every(([key, value]) => labels.get(key) === value) &&
    matchExpressions.every(holds)
  );
}
