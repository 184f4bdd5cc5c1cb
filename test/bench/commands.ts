/* `check` on files, and the tree's page. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { bulkhead, type Controller } from "../cluster/bulkhead.ts";
import { root, route, service } from "../cluster/objects.ts";
import { sandboxFolder } from "../cluster/sandbox.ts";
import { keyOf, sliceOf } from "./apps.ts";
import { type Figures, median } from "./measure.ts";

async function medianTime(act: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < 5) {
    const startedAt = performance.now();
    await act();
    times.push(performance.now() - startedAt);
  }
  return median(times);
}

/** Each host is a root, a Service and an EndpointSlice, in up to 50 files. One route in a hundred is broken. */
export async function timeCheck(size: number): Promise<Figures> {
  const texts = Array.from({ length: Math.min(size, 50) }, () => "");
  for (let n = 0; n < size; n++) {
    const host = root(keyOf(n), `app-${n}.test`, {
      routes: [route("/", n % 100 === 0 ? "missing" : `app-${n}`)],
    });
    for (const object of [host, service(keyOf(n)), sliceOf(n)]) texts[n % 50] += `---\n${stringify(object)}`;
  }
  const files = texts.map((_, index) => join(sandboxFolder(), `team-${index}.yaml`));
  for (const [index, file] of files.entries()) writeFileSync(file, texts[index]);
  const time = await medianTime(async () => {
    const { stdout } = await bulkhead("check", "--strict", "--output=json", ...files);
    if (JSON.parse(stdout).errors !== Math.ceil(size / 100))
      throw new Error(`check found other errors than were planted:\n${stdout.slice(0, 1000)}`);
  });
  return { "check, s": time / 1000 };
}

export async function timePage({ debugPort }: Controller): Promise<Figures> {
  const get = (path: string) => async () => {
    const response = await fetch(`http://127.0.0.1:${debugPort}/debug/${path}`);
    if (!(await response.text()).includes("app-1")) throw new Error(`${path} does not show the hosts`);
  };
  return {
    "the tree's page, ms": await medianTime(get("tree")),
    "the same with a search, ms": await medianTime(get("tree?q=team-1/app")),
    "the same with a URL to explain, ms": await medianTime(get("tree?url=app-1.test")),
    "the whole tree as DOT, ms": await medianTime(get("dag")),
  };
}
