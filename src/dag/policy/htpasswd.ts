/* Reads password hashes. No message quotes any part of a line: a mistyped one may hold a password. */
import { costOf, hashKind, MAX_BCRYPT_COST } from "../../model/index.ts";
import { hasControlCharacter } from "../text.ts";

/** A line that is neither blank nor a comment. */
export interface HtpasswdLine {
  /** For messages, such as "line 3". */
  readonly place: string;
  readonly user: string;
  readonly hash: string | undefined;
}

export interface Users {
  /** The usable lines, as `user:hash`. */
  readonly users: string;
  readonly hasOnlySha: boolean;
  /** Why each of the others is left out. */
  readonly faults: readonly string[];
}

export function htpasswdLines(file: string): HtpasswdLine[] {
  return file.split(/\r\n?|\n/).flatMap((written, index) => {
    // This trims a byte order mark too.
    const line = written.trim();
    // A third field is a comment.
    const [user = "", hash] = line.split(":", 2);
    return line === "" || line.startsWith("#")
      ? []
      : { place: `line ${index + 1}`, user, hash: hash?.trim() };
  });
}

/** As in Apache and nginx, a user's first line decides, even if it cannot be used. */
export function usersIn(lines: readonly HtpasswdLine[]): Users {
  const firstPlaces = new Map<string, string>();
  const usable: HtpasswdLine[] = [];
  const faults: string[] = [];
  for (const line of lines) {
    const earlier = firstPlaces.get(line.user);
    const fault = earlier ? `repeats the user of ${earlier}` : faultOf(line);
    if (!earlier) firstPlaces.set(line.user, line.place);
    if (fault) faults.push(`${line.place} ${fault}`);
    else usable.push(line);
  }
  return {
    users: usable.map(({ user, hash }) => `${user}:${hash}`).join("\n"),
    hasOnlySha: usable.every(({ hash = "" }) => hashKind(hash) === "sha1"),
    faults,
  };
}

function faultOf({ user, hash }: HtpasswdLine): string | undefined {
  if (hasControlCharacter(user) || user.includes("\uFFFD")) return "is not UTF-8 text";
  if (user === "" || hash === undefined) return "is not of the form user:hash";
  if (Buffer.byteLength(user) > 255) return "has a user name of over 255 bytes";
  if (!hashKind(hash)) return "has no bcrypt, apr1 or SHA hash, such as htpasswd -B writes";
  if (costOf(hash) > MAX_BCRYPT_COST) return `has a bcrypt cost of over ${MAX_BCRYPT_COST}`;
  return undefined;
}
