import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import {
  COSTLY_HASH,
  HASHES,
  htpasswd,
  ODD_HASHES,
  ODD_PASSWORD,
  PASSWORD,
  signedIn,
} from "../../test/support/passwords.ts";
import { PasswordChecker } from "./checker.ts";
import { readAttempt } from "./credentials.ts";
import { matchesHash } from "./hashes.ts";
import { RecentKeys } from "./recent-keys.ts";

const USERS = htpasswd({ ann: HASHES.bcrypt2y, bob: HASHES.apr1 }).trim();

function attempt(user: string, password = PASSWORD, check = {}) {
  const route = {
    users: USERS,
    realm: "",
    userHeader: "",
    namespace: "shop",
    object: "Ingress/shop/a",
    ...check,
  };
  return readAttempt(signedIn(user, password).headers.authorization, route);
}

function countingChecker() {
  const hashed: string[] = [];
  const checker = new PasswordChecker(async (password, hash) => {
    hashed.push(password);
    await nextTurn();
    return matchesHash(Buffer.from(password, "latin1"), hash);
  });
  return { checker, hashed };
}

/** Its hashes end only when the test says so. Only `PASSWORD` is right. */
function steppedChecker() {
  const running = new Map<string, () => void>();
  const checker = new PasswordChecker(
    (password) => new Promise((resolve) => running.set(password, () => resolve(password === PASSWORD))),
  );
  const finish = async (password: string) => {
    running.get(password)();
    running.delete(password);
    await nextTurn();
  };
  return { checker, finish, running: () => [...running.keys()] };
}

test.for([
  ...Object.entries(HASHES).map(([kind, hash]) => [kind, hash, PASSWORD]),
  ...Object.entries(ODD_HASHES).map(([kind, hash]) => [kind, hash, ODD_PASSWORD]),
])("a hash of the kind %s (%s) admits only its password", async ([, hash, password]) => {
  const { checker } = countingChecker();
  const verdictOf = (given: string) => checker.check(attempt("åsa", given, { users: `ann:x\nåsa:${hash}` }));
  expect(await Promise.all([password, `${password} `, "", hash].map(verdictOf))).toEqual([
    "allowed",
    "denied",
    "denied",
    "denied",
  ]);
});

test.for([
  "",
  "Basic",
  "Bearer YW5uOng=",
  `Basic ${btoa("ann")}`,
  "Basic YW5uOng=,Basic YW5uOng=",
  `Basic ${btoa(`ann:${"x".repeat(2000)}`)}`,
])("header %# holds no credentials", (header) =>
  expect(readAttempt(header, { users: USERS })).toBeUndefined(),
);

test("an unknown user costs a hash too, and is refused even with another's password", async () => {
  const { checker, hashed } = countingChecker();
  const names = ["eve", "", "an", "nn", "ANN", `${HASHES.bcrypt2y}\nbob`, "\nbob"];
  for (const name of names) expect(await checker.check(attempt(name)), name).toBe("denied");
  expect(hashed).toHaveLength(names.length);
});

test.for([
  [PASSWORD, "allowed"],
  ["stale", "denied"],
])("100 requests at once with %s, and those after them, cost one hash", async ([password, verdict]) => {
  const { checker, hashed } = countingChecker();
  const page = () => Promise.all(Array.from({ length: 100 }, () => checker.check(attempt("ann", password))));
  expect(new Set([...(await page()), ...(await page())])).toEqual(new Set([verdict]));
  expect(hashed).toHaveLength(1);
});

test("a verdict serves no other object or namespace, and outlives no edit of the user's line", async () => {
  const { checker, hashed } = countingChecker();
  for (const check of [{}, { object: "Ingress/shop/b" }, { namespace: "blog", object: "Ingress/blog/a" }])
    expect(await checker.check(attempt("ann", PASSWORD, check))).toBe("allowed");
  expect(hashed).toHaveLength(3);
  expect(await checker.check(attempt("ann", PASSWORD, { users: `ann:${ODD_HASHES.bcrypt}` }))).toBe("denied");
  expect(await checker.check(attempt("ann", PASSWORD, { users: `cat:${HASHES.bcrypt2y}` }))).toBe("denied");
});

test("a hash that fails is no verdict, and is tried again", async () => {
  let calls = 0;
  const checker = new PasswordChecker(async () => (++calls === 1 ? Promise.reject(new Error("lost")) : true));
  await expect(checker.check(attempt("ann"))).rejects.toThrow("lost");
  expect(await checker.check(attempt("ann"))).toBe("allowed");
});

const guess = (namespace: string, index: number) =>
  attempt("ann", `${namespace}-${index}`, { namespace, users: `ann:${COSTLY_HASH}` });

test("one team's costly guesses fill only its own queue, and leave a thread free", async () => {
  const { checker, finish, running } = steppedChecker();
  const signedInBefore = checker.check(attempt("ann", PASSWORD, { namespace: "loud" }));
  await finish(PASSWORD);
  await signedInBefore;
  const verdicts = [];
  for (let index = 0; index < 1000; index++)
    void checker.check(guess("loud", index)).then((one) => verdicts.push(one));
  const other = checker.check(attempt("ann"));
  await nextTurn();
  expect(verdicts).toEqual(Array(1000 - 32).fill("overloaded"));
  expect(running()).toEqual(["loud-0", PASSWORD]);
  await finish(PASSWORD);
  expect(await other).toBe("allowed");
  expect(await checker.check(attempt("ann", PASSWORD, { namespace: "loud" }))).toBe("allowed");
});

test("a sign-in waits for at most one more hash of each busy namespace", async () => {
  const { checker, finish, running } = steppedChecker();
  for (const namespace of ["a", "b", "c"])
    for (let index = 0; index < 20; index++) void checker.check(guess(namespace, index));
  void checker.check(attempt("ann"));
  await finish("a-0");
  expect(running()).toEqual(["b-0", "c-0"]);
  await finish("b-0");
  expect(running()).toEqual(["c-0", PASSWORD]);
});

test("the requests that wait for one hash are bounded, and leave room for another team's page", async () => {
  const { checker, finish } = steppedChecker();
  const flood = Array.from({ length: 5000 }, () => checker.check(guess("loud", 0)));
  const page = Array.from({ length: 100 }, () => checker.check(attempt("ann")));
  await finish("loud-0");
  await finish(PASSWORD);
  expect((await Promise.all(flood)).filter((verdict) => verdict === "denied")).toHaveLength(512);
  expect(new Set(await Promise.all(page))).toEqual(new Set(["allowed"]));
});

test("the cache is bounded, and a namespace that fills its share forgets only its own keys", () => {
  const keys = new RecentKeys(3, 6);
  keys.add("quiet", "q");
  for (const key of "abcdefghij") keys.add("loud", key);
  expect([..."abcdefghij"].filter((key) => keys.has("loud", key))).toEqual([..."hij"]);
  expect([keys.has("quiet", "q"), keys.has("quiet", "j")]).toEqual([true, false]);
  for (const key of "xyz") keys.add("third", key);
  expect([keys.has("loud", "j"), keys.has("quiet", "q"), keys.has("third", "x")]).toEqual([
    false,
    true,
    true,
  ]);
});
