import { allOf } from "../../../policy/ip-filter.ts";
import { exact, type Family } from "../family.ts";
import { isGlobalAuthRequired } from "./auth-url.ts";
import { ofRealIp } from "./config-map.ts";
import { readSourceRanges } from "./source-ranges.ts";

export const satisfy: Family = {
  rows: {
    satisfy: exact(
      "With `any`, one of the allow list, basic auth and `auth-url` is enough. Beside `auth-url`, basic auth alone decides on a request that has a password.",
    ),
  },
  parse(annotations, context) {
    if (annotations.choice("satisfy", ["all", "any"]) !== "any") return undefined;
    const lists = readSourceRanges(annotations);
    // An address that is merely not denied satisfies nothing.
    const listed = lists.some(({ action }) => action === "ALLOW") ? allOf(lists) : undefined;
    const addresses = listed && context.config.realIp ? ofRealIp(listed) : listed;
    return {
      editRoute(route) {
        const { ipFilter, basicAuth: [password] = [], forwardAuth: servers = [], ...rest } = route.policy;
        const required = isGlobalAuthRequired(context) ? servers.slice(-1) : [];
        const server = servers.find((one) => !required.includes(one));
        if ([ipFilter ?? listed, password, server].filter(Boolean).length < 2) return route;
        if (password && server)
          annotations.differs(
            "satisfy",
            "differs from ingress-nginx: a request with a password is not shown to the auth-url, and one without is not asked for a password",
          );
        const policy = { ...rest, anyOf: { addresses, password, server } };
        return { ...route, policy: required.length > 0 ? { ...policy, forwardAuth: required } : policy };
      },
    };
  },
};
