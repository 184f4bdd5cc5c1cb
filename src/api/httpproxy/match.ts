import { z } from "zod";
import { flag, optionalText } from "../fields.ts";

export const headerCondition = z.object({
  name: z.string().describe("The header to test. Its letter case does not matter."),
  present: flag("Matches if the request has the header, whatever its value."),
  notpresent: flag("Matches if the request lacks the header."),
  contains: optionalText("Matches if the value contains this text."),
  notcontains: optionalText("Matches if the value does not contain this text."),
  exact: optionalText("Matches if the value is this text."),
  notexact: optionalText("Matches if the value is any other text."),
  regex: optionalText("Matches if this RE2 expression matches the whole value."),
  ignoreCase: flag("Compares text without regard to letter case. A regex is not affected."),
  treatMissingAsEmpty: flag("Lets `notcontains` and `notexact` match a request that lacks the header."),
});
export type HeaderCondition = z.infer<typeof headerCondition>;

const queryCondition = z.object({
  name: z.string().describe("The query parameter to test, in this letter case."),
  present: flag("Matches if the query has the parameter, whatever its value."),
  exact: optionalText("Matches if the value is this text."),
  prefix: optionalText("Matches if the value starts with this text."),
  suffix: optionalText("Matches if the value ends with this text."),
  contains: optionalText("Matches if the value contains this text."),
  regex: optionalText("Matches if this RE2 expression matches the whole value."),
  ignoreCase: flag("Compares text without regard to letter case. A regex is not affected."),
});
export type QueryCondition = z.infer<typeof queryCondition>;

export const matchCondition = z.object({
  prefix: optionalText("The path starts with this text: `/foo` also takes `/foobar`."),
  exact: optionalText("The path is this text. For routes only."),
  regex: optionalText("This RE2 expression matches the whole path. For routes only."),
  header: headerCondition.optional().describe("One test of a request header."),
  queryParameter: queryCondition.optional().describe("One test of a query parameter."),
});
export type MatchCondition = z.infer<typeof matchCondition>;
