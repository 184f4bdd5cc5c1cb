import { expect, test } from "vitest";
import { COSTLY_HASH, HASHES } from "../../../test/support/passwords.ts";
import { htpasswdLines, usersIn } from "./htpasswd.ts";

const [ANN, BOB] = [`ann:${HASHES.bcrypt2y}`, `bob:${HASHES.apr1}`];
const read = (file: string) => usersIn(htpasswdLines(file));

test.for([
  `${ANN}\n${BOB}\n`,
  `\uFEFF${ANN}\r\n${BOB}\r\n`,
  `# staff\n\n  ${ANN}  \n\t\n#eve:${HASHES.sha}\n${BOB}`,
  `${ANN}:Ann from accounts\r${BOB}:`,
])("file %# gives the same users as a clean one", (file) => {
  expect(read(file)).toEqual({ users: `${ANN}\n${BOB}`, hasOnlySha: false, faults: [] });
});

test.for([
  ["hunter2", "is not of the form user:hash"],
  [`:${HASHES.sha}`, "is not of the form user:hash"],
  ["eve:hunter2", "has no bcrypt, apr1 or SHA hash, such as htpasswd -B writes"],
  ["eve:", "has no bcrypt, apr1 or SHA hash, such as htpasswd -B writes"],
  [`eve:${HASHES.bcrypt2y.slice(0, -1)}`, "has no bcrypt, apr1 or SHA hash, such as htpasswd -B writes"],
  [`eve:${COSTLY_HASH.replace("$12$", "$13$")}`, "has a bcrypt cost of over 12"],
  [`${"e".repeat(256)}:${HASHES.sha}`, "has a user name of over 255 bytes"],
  [Buffer.from(`eve:${HASHES.sha}`, "utf16le").toString(), "is not UTF-8 text"],
  [`ann:${HASHES.sha}`, "repeats the user of line 1"],
])("bad line %# is named by its number, and the others stand", ([line, fault]) => {
  expect(read(`${ANN}\n\n${line}\n${BOB}`)).toMatchObject({
    users: `${ANN}\n${BOB}`,
    faults: [`line 3 ${fault}`],
  });
});

test("a user who is locked by a first line is not let in by a later one", () => {
  expect(read(`ann:!\n${ANN}`).users).toBe("");
});
