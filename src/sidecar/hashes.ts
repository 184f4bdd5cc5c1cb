import { createHash, timingSafeEqual } from "node:crypto";
import { createRequire } from "node:module";
import { compareSync } from "bcryptjs";
import { type HashKind, hashKind } from "../model/passwords.ts";

// Its type declarations describe an ES module, which it is not.
const apacheMd5: (password: string, salt: string) => string = createRequire(import.meta.url)("apache-md5");

const MATCHERS: Readonly<Record<HashKind, (password: Buffer, hash: string) => boolean>> = {
  bcrypt: (password, hash) => compareSync(password.toString(), hash),
  md5: (password, hash) => isEqual(apacheMd5(password.toString("latin1"), hash), hash),
  sha1: (password, hash) => isEqual(`{SHA}${createHash("sha1").update(password).digest("base64")}`, hash),
};

/** Blocks its thread for as long as the hash takes. */
export function matchesHash(password: Buffer, hash: string): boolean {
  const kind = hashKind(hash);
  return kind !== undefined && MATCHERS[kind](password, hash);
}

function isEqual(computed: string, stored: string): boolean {
  return timingSafeEqual(Buffer.from(computed), Buffer.from(stored));
}
