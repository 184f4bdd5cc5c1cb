import type { RuleSpec } from "../../api/index.ts";
import type { SessionPersistence } from "../../model/index.ts";
import type { Findings } from "../findings.ts";
import { readSessionPersistence } from "../policy/session-persistence.ts";

/** Earlier versions of Gateway API have `sessionName` and `cookieConfig`, where later ones have `cookie` and `header`. */
export function readRuleSession(
  { sessionPersistence }: RuleSpec,
  rule: Findings,
): SessionPersistence | undefined {
  if (!sessionPersistence) return undefined;
  const { sessionName: name, cookieConfig, ...spec } = sessionPersistence;
  const earlier =
    spec.type === "Header" ? name && { header: { name } } : { cookie: { name, ...cookieConfig } };
  return readSessionPersistence(
    { ...earlier, ...spec },
    "GatewayError/UnsupportedValue",
    rule.at("sessionPersistence"),
  );
}
