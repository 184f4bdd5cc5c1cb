import { z } from "zod";
import { text } from "../fields.ts";

export const upstreamValidation = z
  .object({
    caSecret: text({ minLength: 1, maxLength: 317 }).describe(
      "The Secret whose `ca.crt` is trusted: `name`, or `namespace/name` if it is delegated.",
    ),
    subjectName: text({ minLength: 1, maxLength: 250 }).describe("A name that the certificate must carry."),
    subjectNames: z
      .array(z.string())
      .meta({ minItems: 1, maxItems: 8 })
      .optional()
      .describe("Names of which the certificate must carry one. The first repeats `subjectName`."),
  })
  .meta({
    "x-kubernetes-validations": [
      {
        rule: "!has(self.subjectNames) || self.subjectNames[0] == self.subjectName",
        message: "the first of subjectNames must be the same as subjectName",
      },
    ],
  });
export type UpstreamValidation = z.infer<typeof upstreamValidation>;
