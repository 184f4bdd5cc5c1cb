import { objectKey, type Secret } from "../../api/index.ts";
import { memoize } from "../../incremental/index.ts";
import { type BasicAuth, quote } from "../../model/index.ts";
import type { Context } from "../context.ts";
import type { Findings } from "../findings.ts";
import { credentialsSecret, listFaults, MAX_CREDENTIALS, readIdentityHeader } from "./credentials.ts";
import type { PolicyDescriptor } from "./descriptor.ts";
import { checkValue } from "./header-checks.ts";
import { type HtpasswdLine, htpasswdLines, type Users, usersIn } from "./htpasswd.ts";
import { clientRequirement } from "./layer.ts";

const SPEC = "BasicAuthError/PolicyNotValid";
const SECRET = "BasicAuthError/SecretNotValid";
const ENTRY = "auth";

export const basicAuth: PolicyDescriptor<readonly BasicAuth[]> = {
  name: "basic auth",
  fields: ["basicAuth"],
  controlsAccess: true,
  readRoutePolicy({ basicAuth: spec }, context, outer) {
    if (!spec) return undefined;
    const findings = outer.at("basicAuth");
    const secret = objectKey(context.namespace, spec.secretName);
    const { layout = "File" } = spec;
    const users = readUsers(secret, layout, context, findings.at("secretName"));
    const realm = readRealm(spec.realm ?? "Restricted", findings.at("realm"));
    const userHeader = readIdentityHeader(spec.userHeader, SPEC, findings.at("userHeader"));
    // Envoy's own filter takes only SHA, and before 1.40 no realm.
    const needsSidecar = !users?.hasOnlySha || spec.realm !== undefined;
    return users && [{ secret, layout, users: users.users, needsSidecar, realm, userHeader }];
  },
  secrets: ({ basicAuth: spec }, namespace) => [spec && objectKey(namespace, spec.secretName)],
  combine: (outer, inner) => [...outer, ...inner],
  requirements: (checks) => checks.map(({ secret }) => clientRequirement(basicAuth.name, secret)),
  pausingFilters: (checks) => checks.filter(({ needsSidecar }) => needsSidecar).length,
  describe: (checks) =>
    `the client must give a user and password of ${checks.map(({ secret }) => `Secret ${secret}`).join(" and of ")}, or 401`,
};

export function readRealm(realm: string, findings: Findings): string {
  checkValue(realm, SPEC, findings);
  return realm;
}

type Layout = BasicAuth["layout"];

/** Many objects may name one Secret, so each is read once. */
const readers = { File: reader("File"), Map: reader("Map") };

function reader(layout: Layout): (secret: Secret) => Users | "too many" {
  return memoize((secret) => {
    const lines = linesOf(secret, layout);
    return lines.length > MAX_CREDENTIALS ? "too many" : usersIn(lines);
  });
}

/** A line that cannot be used admits nobody, so it is only a warning while another can. */
export function readUsers(
  key: string,
  layout: Layout,
  context: Pick<Context, "read" | "inputs">,
  findings: Findings,
): Users | undefined {
  const secret = credentialsSecret(key, layout === "File" ? ENTRY : undefined, context, SECRET, findings);
  if (!secret || secret.isAssumed) return secret && usersIn([]);
  const found = readers[layout](secret);
  const subject = `Secret ${quote(key)}`;
  if (found === "too many") return findings.error(SECRET, `${subject} has over ${MAX_CREDENTIALS} users`);
  const faults = listFaults(found.faults);
  if (found.users === "")
    return findings.error(SECRET, `${subject} has no user who could sign in${faults && `: ${faults}`}`);
  if (faults) findings.warn("BasicAuthError/UserIgnored", `part of ${subject} is ignored: ${faults}`);
  return found;
}

function linesOf({ data }: Secret, layout: Layout): HtpasswdLine[] {
  if (layout === "File") return htpasswdLines(data[ENTRY] ?? "");
  return Object.keys(data)
    .sort()
    .map((user) => ({ place: `the entry ${quote(user)}`, user, hash: data[user]?.trim() }));
}
