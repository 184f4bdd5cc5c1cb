import { z } from "zod";
import { flag } from "../fields.ts";

export const headerCondition = z.object({
  name: z.string().describe("The header to test. Its letter case does not matter."),
  present: flag("Matches if the request has the header, whatever its value."),
  notpresent: flag("Matches if the request lacks the header."),
  contains: z.string().optional().describe("Matches if the value contains this text."),
  notcontains: z.string().optional().describe("Matches if the value does not contain this text."),
  exact: z.string().optional().describe("Matches if the value is this text."),
  notexact: z.string().optional().describe("Matches if the value is any other text."),
  regex: z.string().optional().describe("Matches if this RE2 expression matches the whole value."),
  ignoreCase: flag("Compares text without regard to letter case. A regex is not affected."),
  treatMissingAsEmpty: flag("Lets `notcontains` and `notexact` match a request that lacks the header."),
});
export type HeaderCondition = z.infer<typeof headerCondition>;

const queryCondition = z.object({
  name: z.string().describe("The query parameter to test."),
  present: flag("Matches if the query has the parameter, whatever its value."),
  exact: z.string().optional().describe("Matches if the value is this text."),
  prefix: z.string().optional().describe("Matches if the value starts with this text."),
  suffix: z.string().optional().describe("Matches if the value ends with this text."),
  contains: z.string().optional().describe("Matches if the value contains this text."),
  regex: z.string().optional().describe("Matches if this RE2 expression matches the whole value."),
  ignoreCase: flag("Compares text without regard to letter case. A regex is not affected."),
});
export type QueryCondition = z.infer<typeof queryCondition>;

export const matchCondition = z.object({
  prefix: z.string().optional().describe("The path starts with this text: `/foo` also takes `/foobar`."),
  exact: z.string().optional().describe("The path is this text. For routes only."),
  regex: z.string().optional().describe("This RE2 expression matches the whole path. For routes only."),
  header: headerCondition.optional().describe("One test of a request header."),
  queryParameter: queryCondition.optional().describe("One test of a query parameter."),
});
export type MatchCondition = z.infer<typeof matchCondition>;
