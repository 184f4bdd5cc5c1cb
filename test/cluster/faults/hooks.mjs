/* Plants a test's faults in the built code as Node loads it, so that the product needs no switch for them. */
import { existsSync } from "node:fs";

const faults = JSON.parse(process.env.BULKHEAD_FAULTS);
for (const { file } of faults)
  if (!existsSync(new URL(`../../../dist/${file}`, import.meta.url)))
    throw new Error(`${file} no longer exists`);

export async function load(url, context, nextLoad) {
  const loaded = await nextLoad(url, context);
  const planted = faults.filter(({ file }) => url.endsWith(`/dist/${file}`));
  if (planted.length === 0) return loaded;
  let source = loaded.source.toString();
  for (const fault of planted) {
    if (!source.includes(fault.replace)) throw new Error(`${fault.file} no longer holds: ${fault.replace}`);
    source = source.replace(fault.replace, () => fault.with);
  }
  return { ...loaded, source };
}
