import { object } from "../cluster/objects.ts";

export const PASSWORD = "open sesame";
export const ODD_PASSWORD = "pä:ss wörd€";

/** Of `PASSWORD`. These and the next were made by libxcrypt and OpenSSL, not by the libraries under test. */
export const HASHES = {
  bcrypt2a: "$2a$10$abcdefghijklmnopqrstuu4SuEsu2LsUrAYUpWQHLMMc4GV5pZTxK",
  bcrypt2b: "$2b$05$abcdefghijklmnopqrstuupx2xBUC4954936wVIjyyPHmUBFu0wCW",
  bcrypt2y: "$2y$05$abcdefghijklmnopqrstuupx2xBUC4954936wVIjyyPHmUBFu0wCW",
  apr1: "$apr1$r31.Qx/z$cAIzUrl7KJsKb8ELRB8Gg0",
  md5: "$1$r31.Qx/z$0gghl.LPtgFN.I4pLQsn1/",
  sha: "{SHA}W8r/fyL/UzygmbNAjq2HbA67qac=",
};
export const ODD_HASHES = {
  bcrypt: "$2y$05$abcdefghijklmnopqrstuusY2yFSjVyswcp5.YGc5bx7VT/c/vpby",
  apr1: "$apr1$r31.Qx/z$c6dWQT0can9wGqWQ1y7N7/",
  sha: "{SHA}sBgYjYxWbUarF/dltVBW9aITQQ4=",
};
/** Of `PASSWORD`, at the highest cost that is allowed. */
export const COSTLY_HASH = "$2y$12$abcdefghijklmnopqrstuuq2uHH4t8IjTa8PV9VUUF1vssBH6WaR2";

export function htpasswd(hashesByUser: Record<string, string>): string {
  return Object.entries(hashesByUser)
    .map(([user, hash]) => `${user}:${hash}\n`)
    .join("");
}

export function opaqueSecret(key: string, entries: Record<string, string>) {
  const data = Object.entries(entries).map(([name, text]) => [name, Buffer.from(text).toString("base64")]);
  return object("v1", "Secret", key, { data: Object.fromEntries(data) });
}

/** The options of a request with these credentials. */
export function signedIn(user: string, password = PASSWORD, headers: Record<string, string> = {}) {
  const authorization = `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;
  return { headers: { authorization, ...headers } };
}
