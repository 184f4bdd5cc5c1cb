import { RE2JS } from "re2js";
import type { FilterSpec } from "../../api/index.ts";
import { type Cors, quote } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { isToken } from "../text.ts";

const ORIGIN = /^(https?):\/\/(\*|(?:\*\.)?[-.a-z0-9]+)(?::(\d+))?$/i;
const DEFAULT_PORTS: Readonly<Record<string, string>> = { http: "80", https: "443" };

export function readCors(spec: NonNullable<FilterSpec["cors"]>, findings: Findings): Cors {
  const names = (field: "allowMethods" | "allowHeaders" | "exposeHeaders"): string[] => {
    const wrong = spec[field].find((name) => !isToken(name));
    if (wrong !== undefined)
      findings.at(field).error("GatewayError/UnsupportedValue", `${quote(wrong)} is not a valid name`);
    return spec[field].includes("*") ? ["*"] : spec[field];
  };
  let exposeHeaders = names("exposeHeaders");
  if (spec.allowCredentials && exposeHeaders.includes("*")) {
    findings
      .at("exposeHeaders")
      .warn("RouteError/IgnoredField", "* cannot be sent with allowCredentials; list the names");
    exposeHeaders = spec.exposeHeaders.filter((name) => name !== "*");
  }
  return {
    allowOrigins: spec.allowOrigins.flatMap(
      (origin, index) => readOrigin(origin, findings.at("allowOrigins", index)) ?? [],
    ),
    allowMethods: names("allowMethods"),
    allowHeaders: names("allowHeaders"),
    exposeHeaders,
    allowCredentials: spec.allowCredentials,
    maxAgeSeconds: spec.maxAge,
  };
}

function readOrigin(written: string, findings: Findings): Cors["allowOrigins"][number] | undefined {
  if (written === "*") return { regex: ".+" };
  const [, scheme = "", host, port] = ORIGIN.exec(written.toLowerCase()) ?? [];
  if (!host)
    return findings.error(
      "GatewayError/UnsupportedValue",
      `${quote(written)} is not an origin, such as https://example.com`,
    );
  // A browser omits the default port.
  const origin = `${scheme}://${host}${port && port !== DEFAULT_PORTS[scheme] ? `:${port}` : ""}`;
  return origin.includes("*")
    ? {
        regex: origin
          .split("*")
          .map((part) => RE2JS.quote(part))
          .join("[-.a-z0-9]+"),
      }
    : { exact: origin };
}
