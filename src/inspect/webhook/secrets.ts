/*
 * The Secrets and ConfigMaps that a trial needs. The graph has only those that a stored object names.
 * Another namespace's is never read for a trial, and counts as valid, so that no answer depends on whether it exists.
 */
import type { Secret } from "../../api/index.ts";
import type { Inputs } from "../../dag/index.ts";
import { locateSecret, type SecretReader } from "../../kube/index.ts";
import { type Problem, quote } from "../../model/index.ts";
import type { Edit } from "./edit.ts";

/** By their keys in the input. */
export type TrialSecrets = ReadonlyMap<string, Secret>;

/** Any more are taken to be valid. */
const MAX_READS = 16;

const ASSUMED: Secret = { type: "Opaque", data: {}, isAssumed: true };

export function namedBy({ kind, before, after }: Edit): string[] {
  return [
    ...new Set([after, before].flatMap((value) => (value && kind.secretsOf?.(value)) || [])),
  ] as string[];
}

export async function loadSecrets(edit: Edit, inputs: Inputs, read: SecretReader): Promise<TrialSecrets> {
  const lacking = namedBy(edit).filter((key) => !inputs.secrets.get(key));
  const own = lacking.filter((key) => locateSecret(key).namespace === edit.namespace);
  const secrets = new Map(lacking.map((key) => [key, ASSUMED]));
  const load = async (key: string): Promise<void> => {
    // One that we cannot read may well be valid.
    const secret = await read(key).catch(() => ASSUMED);
    if (secret) secrets.set(key, secret);
    else secrets.delete(key);
  };
  await Promise.all(own.slice(0, MAX_READS).map(load));
  return secrets;
}

/**
 * The graph may have another namespace's Secret already. A stand-in for one would recompute all its users, so a trial starts with
 * the real one. Returns stand-ins for those that a problem may be about, with which the trial must be repeated.
 */
export function standInsFor(problems: readonly Problem[], edit: Edit): TrialSecrets {
  // Whether a Secret is shared is checked before anything else about it.
  const suspects = problems.filter(({ code }) => !/NotDelegated$|NotPermitted$/.test(code));
  const isSuspect = (key: string): boolean => {
    const { namespace, name } = locateSecret(key);
    return namespace !== edit.namespace && suspects.some(({ message }) => message.includes(name));
  };
  return new Map(namedBy(edit).flatMap((key) => (isSuspect(key) ? [[key, ASSUMED]] : [])));
}

export function quotesSecret({ message }: Problem, key: string): boolean {
  return message.includes(quote(locateSecret(key).key));
}
