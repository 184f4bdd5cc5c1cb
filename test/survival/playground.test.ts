/* Starts the playground as `npm start` does, pastes the line that it prints, and follows the tutorial and the how-tos in it. */
import { existsSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { run } from "../cluster/bulkhead.ts";
import { Program } from "../cluster/process.ts";
import { sandboxFolder } from "../cluster/sandbox.ts";
import { HOW_TOS, type Step, stepsOf, TUTORIAL, transcriptOf } from "../playground/pages.ts";

let playground: Program;
let pasted: string;

beforeAll(async () => {
  playground = new Program("npm start", [process.execPath, "--import", "tsx", "test/playground/start.ts"]);
  await playground.until(async () => playground.output.includes("Ctrl-C"), 200);
  [pasted] = /^ *\. .*/m.exec(playground.output);
});
afterAll(() => playground.stop("SIGINT"));

/** A count from `uniq -c`. Of 200 random choices, a tenth is within 25 of what is expected but once in 10 million runs. */
const COUNT = /^ +(\d+) (?=Hello)/;

/** What a terminal would show, with each count that is near enough replaced by the page's. */
function comparable(output: string, prints: string): string {
  const expected = prints.split("\n");
  const countIn = (line = "") => Number(COUNT.exec(line)?.[1]);
  const settle = (line: string, index: number) =>
    Math.abs(countIn(line) - countIn(expected[index])) <= 25
      ? line.replace(COUNT, COUNT.exec(expected[index])[0])
      : line.trimEnd();
  return output.split("\n").map(settle).join("\n");
}

/** A fault is not announced as Ready is, so a script may ask about it before it has taken effect. A person is slower. */
const asksAboutFault = (script: string, prints: string) =>
  !script.includes("kubectl") && /error: 5\d\d|^bulkhead/m.test(prints + script);

async function follow(steps: readonly Step[]) {
  expect(steps.length).toBeGreaterThan(3);
  const folder = mkdtempSync(join(sandboxFolder(), "reader-"));
  symlinkSync(resolve("examples"), join(folder, "examples"));
  for (const step of steps) {
    if ("file" in step) {
      writeFileSync(join(folder, step.file), step.content);
      continue;
    }
    const { script, prints } = step;
    const check = async () => {
      // The pages show curl's errors, but not the progress that other programs report on standard error.
      const setUp = `${pasted}; cd ${folder}; curl() { command curl "$@" 2>&1; }; ${prints ? "" : "set -e"}`;
      const { code, stdout, stderr } = await run("bash", ["-c", `${setUp}\n${script}`]);
      if (prints) expect(comparable(stdout, prints), script + stderr).toBe(prints);
      else expect(code, script + stderr).toBe(0);
    };
    await (prints && asksAboutFault(script, prints)
      ? vi.waitFor(check, { timeout: 60_000, interval: 200 })
      : check());
  }
}

test("the tutorial", () => follow(stepsOf(TUTORIAL)));

test("the README's example", () => follow(transcriptOf("README.md")));

// They share the machine, so each takes about as long as all.
test.concurrent.for(HOW_TOS)("%s", { timeout: 480_000 }, (page) => follow(stepsOf(page)));

test("Ctrl-C ends the playground, and leaves no file behind", async () => {
  const folder = dirname(pasted.trim().slice(2));
  expect(existsSync(folder)).toBe(true);
  expect(await playground.stop("SIGINT")).toBe(0);
  expect(existsSync(folder)).toBe(false);
});
