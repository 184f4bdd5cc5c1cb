import type { PasswordCheck } from "../model/passwords.ts";

/** One request's claim. It is small and refers to no part of the request, since it may wait in a queue. */
export interface Attempt {
  readonly namespace: string;
  /** The object whose route the request matched. */
  readonly object: string;
  readonly user: string;
  /** A character for each byte. */
  readonly password: string;
  /** For an unknown user, another's. Refusing one then takes as long, and queues alike. */
  readonly hash: string;
  readonly isKnownUser: boolean;
}

/** The time of an MD5 hash grows with the password. `htpasswd` takes at most 255 bytes for a name and for a password. */
const BASIC = /^basic +([+/a-z0-9]{1,1024}={0,2})$/i;

/** Undefined if the header holds no user and password. */
export function readAttempt(
  authorization: string,
  { users, namespace, object }: PasswordCheck,
): Attempt | undefined {
  const pair = Buffer.from(BASIC.exec(authorization)?.[1] ?? "", "base64");
  const colon = pair.indexOf(":");
  if (colon < 0) return undefined;
  const user = pair.toString("utf8", 0, colon);
  const own = hashOf(user, users);
  const hash = own ?? hashAfter(users.indexOf(":"), users);
  const password = pair.toString("latin1", colon + 1);
  return { namespace, object, user, password, hash, isKnownUser: own !== undefined };
}

function hashOf(user: string, users: string): string | undefined {
  // Each line has one colon and a name has none, so a name with a line break matches nothing.
  const line = `\n${users}`.indexOf(`\n${user}:`);
  return line < 0 ? undefined : hashAfter(line + user.length, users);
}

function hashAfter(colon: number, users: string): string {
  const end = users.indexOf("\n", colon);
  // A plain slice would keep the whole file in memory.
  return Buffer.from(users.slice(colon + 1, end < 0 ? undefined : end)).toString();
}
