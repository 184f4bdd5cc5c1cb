import type { HTTPProxySpec } from "../../api/index.ts";
import { secretsOfPolicies } from "../policy/index.ts";
import { secretKeys } from "../refs/secrets.ts";

/** The keys of the Secrets that compiling an HTTPProxy may read. */
export function secretsNamedBy(
  { virtualhost = {}, routes = [], tcpproxy }: HTTPProxySpec,
  namespace: string,
): string[] {
  const { tls } = virtualhost;
  const services = [...routes, tcpproxy].flatMap((owner) => owner?.services ?? []);
  const references = [
    tls?.secretName,
    tls?.clientValidation?.caSecret,
    tls?.clientValidation?.crlSecret,
    ...[virtualhost, ...routes].flatMap((spec) => secretsOfPolicies(spec, namespace)),
    ...services.map(({ validation }) => validation?.caSecret),
  ];
  return secretKeys(references, namespace);
}
