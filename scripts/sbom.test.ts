import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { sbomOf } from "./sbom.ts";

test("the SBOM lists every package that is not for development only, at its locked version", () => {
  const checkout = fileURLToPath(new URL("..", import.meta.url));
  const locked = Object.entries(JSON.parse(readFileSync(`${checkout}package-lock.json`, "utf8")).packages)
    .filter(([path, { dev }]) => path && !dev)
    .map(([path, { version }]) => `${path.split("node_modules/").at(-1)}@${version}`);
  const { metadata, components } = JSON.parse(sbomOf(checkout));
  expect(metadata.component.name).toBe("bulkhead");
  expect(new Set(components.map(({ name, version }) => `${name}@${version}`))).toEqual(new Set(locked));
});
