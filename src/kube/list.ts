import { fieldsOf, itemsOf, textOf } from "../api/lenient.ts";
import type { Call, KubeClient } from "./client.ts";

const PAGE_SIZE = 500;

export function resourceVersionOf(raw: unknown): string {
  return textOf(fieldsOf(fieldsOf(raw).metadata).resourceVersion) ?? "";
}

/** Passes each object of a paginated list to `take`, and returns the list's resource version. */
export async function list(client: KubeClient, call: Call, take: (raw: unknown) => void): Promise<string> {
  let next: string | undefined;
  for (;;) {
    const query = { ...call.query, limit: String(PAGE_SIZE), continue: next };
    const page = fieldsOf(await client.call({ ...call, query }));
    // A proxy in between may answer 200 with anything, which must not pass for an empty list.
    if (!("items" in page) || !resourceVersionOf(page)) throw new Error("the API server's answer is no list");
    for (const raw of itemsOf(page.items)) take(raw);
    next = textOf(fieldsOf(page.metadata).continue);
    if (!next) return resourceVersionOf(page);
  }
}
