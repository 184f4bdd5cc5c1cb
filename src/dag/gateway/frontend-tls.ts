import type { FrontendTlsSpec, GatewaySpec } from "../../api/index.ts";
import type { ClientValidation, FieldPath, Problem } from "../../model/index.ts";
import { Findings } from "../findings.ts";
import { resolveCaBundles } from "../refs/certificate-refs.ts";
import { joinCaBundles } from "../refs/secrets.ts";
import type { GatewayContext } from "./context.ts";

interface FrontendValidation {
  readonly validation: ClientValidation | undefined;
  readonly problems: readonly Problem[];
}

/** How a Gateway validates client certificates. It applies to its ListenerSets' listeners too. */
export interface FrontendTls {
  readonly byDefault: FrontendValidation;
  readonly byPort: ReadonlyMap<number, FrontendValidation>;
}

export function readFrontendTls({ tls }: GatewaySpec, context: GatewayContext): FrontendTls {
  const at = ["spec", "tls", "frontend"];
  const perPort = tls?.frontend?.perPort ?? [];
  return {
    byDefault: readValidation(tls?.frontend?.default, [...at, "default"], context),
    byPort: new Map(
      perPort.map((entry, index) => [
        entry.port,
        readValidation(entry.tls, [...at, "perPort", index, "tls"], context),
      ]),
    ),
  };
}

export function letsAnyClientIn({ byDefault, byPort }: FrontendTls): boolean {
  return [byDefault, ...byPort.values()].some(({ validation }) => validation?.acceptsUntrusted);
}

function readValidation(
  spec: FrontendTlsSpec | undefined,
  at: FieldPath,
  context: GatewayContext,
): FrontendValidation {
  if (!spec?.validation) return { validation: undefined, problems: [] };
  const { caCertificateRefs, mode } = spec.validation;
  const findings = new Findings([...at, "validation"]);
  const keys = resolveCaBundles(
    caCertificateRefs,
    "GatewayError/InvalidCACertificateKind",
    context,
    findings,
  );
  if (caCertificateRefs.length === 0)
    findings.at("caCertificateRefs").error("GatewayError/InvalidCACertificateRef", "is empty");
  const acceptsUntrusted = mode === "AllowInsecureFallback";
  if (keys.length === 0) return { validation: undefined, problems: findings.problems };
  const ca = joinCaBundles(keys);
  const validation = {
    ca,
    trusted: context.read(context.secrets.trustedCas, ca),
    isOptional: acceptsUntrusted,
    acceptsUntrusted,
    forwarded: { cert: true },
  };
  return { validation, problems: findings.problems };
}
