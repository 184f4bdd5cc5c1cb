import { z } from "zod";

export const maxRequestBodySize = z
  .union([z.string(), z.number()])
  .meta({ "x-kubernetes-int-or-string": true })
  .optional()
  .describe("The largest request body, as a quantity such as 10Mi. A larger one gets 413. 0 means no limit.");
