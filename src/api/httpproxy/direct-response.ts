import { z } from "zod";
import { integer, optionalText } from "../fields.ts";

export const directResponsePolicy = z.object({
  statusCode: integer({ minimum: 200, maximum: 599 }).describe("The status of the response."),
  body: optionalText("The body of the response. The default is an empty body."),
});
