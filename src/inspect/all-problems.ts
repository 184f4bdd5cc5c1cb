import { type ObjectStatus, statusesIn, type View } from "./view.ts";

/** The problems of each object that is ours, and of each route that names a parent which does not exist. */
export function* allProblems(view: View): Generator<Pick<ObjectStatus, "id" | "problems">> {
  const missing = new Map(view.reports.missingParents.entries());
  for (const { id, problems } of statusesIn(view)) {
    yield { id, problems: problems.concat(missing.get(id)?.problems ?? []) };
    missing.delete(id);
  }
  for (const [id, { problems }] of missing) yield { id, problems };
}
