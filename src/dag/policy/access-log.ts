import type { PolicyValue } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { deniedBy } from "../limits.ts";
import type { PolicyDescriptor } from "./descriptor.ts";

type AccessLog = PolicyValue<"accessLog">;

export const accessLog: PolicyDescriptor<AccessLog> = {
  name: "the access log setting",
  fields: ["accessLogPolicy"],
  controlsAccess: false,
  readRoutePolicy: ({ accessLogPolicy }, context, findings) =>
    accessLogPolicy?.disabled ? disabledLog(context, findings.at("accessLogPolicy")) : { isDisabled: false },
  describe: ({ isDisabled }) => `requests are ${isDisabled ? "not " : ""}logged`,
};

export function disabledLog({ limits }: Context, findings: Findings): AccessLog | undefined {
  if (limits.features.disableAccessLog) return { isDisabled: true };
  return findings.warn("LimitError/FeatureDenied", `${deniedBy("disableAccessLog")}, so requests are logged`);
}
