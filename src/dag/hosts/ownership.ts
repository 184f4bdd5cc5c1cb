import { compareText } from "../../model/index.ts";

export interface Claim {
  /** The object's `namespace/name`. */
  readonly key: string;
  readonly createdAt: string;
}

/** Older first. Timestamps count whole seconds, so names settle the many ties. */
export function bySeniority(a: Claim, b: Claim): number {
  return compareText(a.createdAt, b.createdAt) || compareText(a.key, b.key);
}

export function winnerOf(claims: readonly Claim[] | undefined): string | undefined {
  return claims?.toSorted(bySeniority)[0]?.key;
}
