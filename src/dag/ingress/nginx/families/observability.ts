import type { HeaderValue, Tracing } from "../../../../model/index.ts";
import { disabledLog } from "../../../policy/access-log.ts";
import { hasControlCharacter } from "../../../text.ts";
import { exact, type Family, type NginxContext, noEffect, notServed } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";
import { expandVariables, type Variables } from "../variables.ts";

const OPERATION = "opentelemetry-operation-name";

export const observability: Family = {
  rows: {
    "enable-access-log": exact(
      "`false` keeps the paths out of the access logs, but for the redirect to HTTPS.",
    ),
    "enable-opentelemetry": exact(
      "`false` traces none of the requests. `true` needs `tracing` in the configuration.",
    ),
    "opentelemetry-trust-incoming-span": notServed("Envoy always continues a client's trace.", {
      isOn: (_value, annotations) => !annotations.flag("opentelemetry-trust-incoming-span", true),
    }),
    [OPERATION]: exact("The name of a request's span, which may have variables."),
    "enable-rewrite-log": noEffect("`bulkhead explain` shows what a rewrite does."),
  },
  parse(annotations, context) {
    const isLogged = annotations.flag("enable-access-log", true);
    const accessLog = isLogged ? undefined : disabledLog(context, annotations.at("enable-access-log"));
    const tracing = readTracing(annotations, context);
    const isNamed = tracing && annotations.text(OPERATION);
    return {
      policy: { ...(accessLog && { accessLog }), ...(tracing?.samplingPercent === 0 && { tracing }) },
      ...(isNamed && {
        editRoute(route, { variables }) {
          const parse = (text: string): HeaderValue | undefined => parseName(text, variables);
          const operation = annotations.value(OPERATION, parse, "a name with known variables");
          return operation
            ? { ...route, policy: { ...route.policy, tracing: { ...tracing, operation } } }
            : route;
        },
      }),
    };
  },
};

/** Undefined if the administrator has no tracing. */
function readTracing(annotations: AnnotationReader, { settings }: NginxContext): Tracing | undefined {
  const isOn = annotations.flag("enable-opentelemetry", true);
  if (settings.envoy.extensionServices.tracing) return isOn ? {} : { samplingPercent: 0 };
  for (const name of ["enable-opentelemetry", OPERATION].filter((one) => isOn && annotations.written(one)))
    annotations.reject(name, "needs the administrator to configure tracing");
  return undefined;
}

function parseName(text: string, variables: Variables): HeaderValue | undefined {
  const value = text.length > 256 || hasControlCharacter(text) ? undefined : expandVariables(text, variables);
  return typeof value === "string" ? undefined : value;
}
