import { z } from "zod";
import { integer, optionalText } from "../fields.ts";

export const directResponsePolicy = z.object({
  statusCode: integer({ minimum: 200, maximum: 599 }).describe("The answer's status."),
  body: optionalText("The answer's body. Empty if absent."),
});
