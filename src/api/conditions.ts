import { z } from "zod";
import { DNS_NAME, int64, text } from "./fields.ts";

/** A name with an optional domain in front, such as `Valid` or `example.com/Valid`. */
export const qualifiedName = text({
  maxLength: 316,
  pattern: `^(${DNS_NAME}/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$`,
});

export const subCondition = z.object({
  type: qualifiedName.describe("What the condition is about, such as `Ready`."),
  status: z.enum(["True", "False", "Unknown"]).describe("Whether the condition is true."),
  reason: text({
    minLength: 1,
    maxLength: 1024,
    pattern: "^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$",
  }).describe("The cause as one stable word, for alerts and scripts."),
  message: text({ maxLength: 32768 }).describe("The cause in a sentence, for people."),
});
export type SubCondition = z.infer<typeof subCondition>;

const condition = subCondition.extend({
  observedGeneration: int64({ minimum: 0 })
    .optional()
    .describe("The generation of the object that this condition is about."),
  lastTransitionTime: z.string().meta({ format: "date-time" }).describe("When `status` last changed."),
  errors: z.array(subCondition).optional().describe("Every fault, each with its field's path."),
  warnings: z
    .array(subCondition)
    .optional()
    .describe("Problems that do not make the object invalid, each with its field's path."),
});
export type Condition = z.infer<typeof condition>;

export const conditions = z
  .array(condition)
  .meta({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"] });
