import { createHmac, randomBytes } from "node:crypto";
import { costOf } from "../model/passwords.ts";
import type { Attempt } from "./credentials.ts";
import { HashQueue } from "./hash-queue.ts";
import { RecentKeys } from "./recent-keys.ts";

export type Verdict = "allowed" | "denied" | "overloaded";

/** A request that waits for a hash takes memory. The namespaces that have such requests share this many. */
const MAX_WAITING = 1024;

/** Decides whether a password is right, with one hash for any number of equal attempts. */
export class PasswordChecker {
  private readonly cacheKey = randomBytes(32);
  private readonly allowed = new RecentKeys(2000, 50_000);
  /** These are kept apart, so that wrong guesses sign nobody out. */
  private readonly denied = new RecentKeys(200, 5000);
  private readonly pending = new Map<string, Promise<Verdict>>();
  private readonly waiting = new Map<string, number>();
  private readonly queue = new HashQueue();

  constructor(private readonly compare: (password: string, hash: string) => Promise<boolean>) {}

  async check(attempt: Attempt): Promise<Verdict> {
    const { namespace } = attempt;
    // The key covers the stored hash and the route's object, so a verdict outlives no edit and serves no other object.
    const key = createHmac("sha256", this.cacheKey).update(JSON.stringify(attempt)).digest("base64");
    if (this.allowed.has(namespace, key)) return "allowed";
    if (this.denied.has(namespace, key)) return "denied";
    if ((this.waiting.get(namespace) ?? 0) >= MAX_WAITING / (this.waiting.size + 1)) return "overloaded";
    this.countWaiting(namespace, 1);
    try {
      return await (this.pending.get(key) ?? this.hash(key, attempt));
    } finally {
      this.countWaiting(namespace, -1);
    }
  }

  private hash(key: string, { namespace, password, hash, isKnownUser }: Attempt): Promise<Verdict> | Verdict {
    const verdict = this.queue
      .add(namespace, costOf(hash), () => this.compare(password, hash))
      ?.then((matches) => (matches && isKnownUser ? "allowed" : "denied"))
      .then((outcome) => {
        this[outcome].add(namespace, key);
        return outcome;
      })
      .finally(() => this.pending.delete(key));
    if (verdict) this.pending.set(key, verdict);
    return verdict ?? "overloaded";
  }

  private countWaiting(namespace: string, change: number): void {
    const count = (this.waiting.get(namespace) ?? 0) + change;
    if (count > 0) this.waiting.set(namespace, count);
    else this.waiting.delete(namespace);
  }
}
