import { expect, test } from "vitest";
import { error } from "../model/index.ts";
import { subCondition } from "./conditions.ts";
import { newlyShown } from "./events.ts";

test("of 12,000 errors, few are searched for in the status, and a new one among them is found", () => {
  let described = 0;
  const problems = Array.from({ length: 12_000 }, (_, n) => ({
    ...error("IncludeError/IncludeNotFound", ["spec", "includes", n], ""),
    get message() {
      described++;
      return "does not exist";
    },
  }));
  const errors = problems.slice(0, 100).map(subCondition);
  described = 0;
  expect(newlyShown(problems, { errors: errors.slice(1) }, { errors })).toEqual([errors[0]]);
  expect(described).toBeLessThan(1000);
});
