import { type BasicAuth, quote } from "../../../../model/index.ts";
import { readRealm, readUsers } from "../../../policy/basic-auth.ts";
import { secretKey } from "../../../refs/secrets.ts";
import { ACCESS_CONTROL, exact, type Family, type NginxContext } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";

export const basicAuth: Family = {
  rows: {
    "auth-type": exact(
      "`basic` [asks for a password](../app-teams/password.md), and needs the sidecar. With `digest` the paths answer 503.",
      ACCESS_CONTROL,
    ),
    "auth-secret": exact(
      "A Secret of this namespace with the users. One whose hash is not bcrypt, apr1, `$1$` or `{SHA}` is reported, and gets 401.",
      ACCESS_CONTROL,
    ),
    "auth-secret-type": exact(
      "`auth-file`, the default, has htpasswd lines under the key `auth`. `auth-map` has a key for each user.",
      ACCESS_CONTROL,
    ),
    "auth-realm": exact("The realm that a client is told.", ACCESS_CONTROL),
  },
  references: (annotations, namespace) => [ownSecret(annotations, namespace)],
  parse(annotations, context) {
    const check = readCheck(annotations, context);
    if (!check) return undefined;
    const basicAuth = [check];
    return {
      editRoute: (route, { skipsAuth }) =>
        skipsAuth ? route : { ...route, policy: { ...route.policy, basicAuth } },
    };
  },
};

function ownSecret(annotations: AnnotationReader, namespace: string): string | undefined {
  const written = annotations.written("auth-secret");
  const key = written && secretKey(written, namespace);
  return key?.startsWith(`${namespace}/`) ? key : undefined;
}

function readCheck(annotations: AnnotationReader, context: NginxContext): BasicAuth | undefined {
  const [type, written] = [annotations.written("auth-type"), annotations.written("auth-secret")];
  // ingress-nginx would serve it with no check.
  if (!type) return written ? annotations.reject("auth-secret", "needs auth-type: basic") : undefined;
  if (type !== "basic")
    return annotations.reject("auth-type", `${quote(type)} cannot be enforced; only basic can`);
  if (!written) return annotations.reject("auth-type", "needs an auth-secret");
  const secret = ownSecret(annotations, context.namespace);
  if (!secret) return annotations.reject("auth-secret", "must name a Secret of this namespace");
  const isMap = annotations.choice("auth-secret-type", ["auth-file", "auth-map"]) === "auth-map";
  const layout = isMap ? "Map" : "File";
  const users = readUsers(secret, layout, context, annotations.at("auth-secret"));
  const realm = readRealm(annotations.written("auth-realm") ?? "", annotations.at("auth-realm"));
  return users && { secret, layout, users: users.users, needsSidecar: true, realm };
}
