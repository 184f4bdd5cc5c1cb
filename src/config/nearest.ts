import { distance } from "fastest-levenshtein";

const MAX_NAME_LENGTH = 300;

/** Returns the candidate that `written` is probably a typo of. Letter case, hyphens and underscores are ignored. */
export function nearest(written: string, candidates: Iterable<string>): string | undefined {
  if (written.length > MAX_NAME_LENGTH) return undefined;
  const plain = simplify(written);
  let best: string | undefined;
  let bound = Math.min(Math.max(2, Math.floor(written.length / 4)), written.length - 1, 4);
  for (const candidate of candidates) {
    if (candidate === written || Math.abs(candidate.length - written.length) > bound + 2) continue;
    const edits = distance(plain, simplify(candidate));
    if (edits <= bound) [best, bound] = [candidate, edits - 1];
  }
  return best;
}

export function didYouMean(written: string, candidates: Iterable<string>): string | undefined {
  const meant = nearest(written, candidates);
  return meant && `did you mean ${meant}?`;
}

function simplify(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, "");
}
