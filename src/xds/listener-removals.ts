/*
 * Envoy reloads a listener as a whole, and does nothing else meanwhile. While hundreds of hosts are being deleted it would do so
 * again and again, and every other change would queue behind that. So a version that only removes filter chains waits for more.
 */
import { fieldNumber } from "../proto/index.ts";
import { type Resource, resourceMessages } from "../proto/resource.ts";

/** A smaller listener, of about 50 hosts, reloads too quickly to matter. */
const MIN_BYTES = 100 * 1024;
const QUIET_PERIOD = 1000;
const LONGEST_WAIT = 5000;
const LENGTH_DELIMITED = 2;

interface Wait {
  readonly since: number;
  readonly version: string;
  readonly changedAt: number;
}

/** The large listeners of one stream. */
export class ListenerRemovals {
  private readonly lastSent = new Map<string, { readonly resource: Resource; wait?: Wait }>();

  noteSent(name: string, resource: Resource | undefined): void {
    if (resource && resource.body.length >= MIN_BYTES) this.lastSent.set(name, { resource });
    else this.lastSent.delete(name);
  }

  /** `accepted` is the version that Envoy has. If it has rejected a later one, the removals may be the fix. */
  waitsForMore({ name, version, body }: Resource, accepted: string | undefined): boolean {
    const sent = this.lastSent.get(name);
    if (!sent || sent.resource.version !== accepted) return false;
    const now = performance.now();
    if (sent.wait?.version !== version) {
      const isRemoval = version !== accepted && onlyLacksChains(body, sent.resource.body);
      sent.wait = isRemoval ? { since: sent.wait?.since ?? now, version, changedAt: now } : undefined;
    }
    const { wait } = sent;
    return wait !== undefined && now - wait.changedAt < QUIET_PERIOD && now - wait.since < LONGEST_WAIT;
  }
}

function onlyLacksChains(listener: Buffer, before: Buffer): boolean {
  const chainTag = fieldNumber(resourceMessages.listener, "filter_chains") * 8 + LENGTH_DELIMITED;
  let matched = 0;
  for (const field of fieldsIn(before)) {
    if (field.equals(listener.subarray(matched, matched + field.length))) matched += field.length;
    else if (field[0] !== chainTag) return false;
  }
  return matched === listener.length;
}

/** The encoded fields of a listener, with their tags. Each is a varint, or a length and that many bytes. */
function* fieldsIn(message: Buffer): Generator<Buffer> {
  let offset = 0;
  const varint = (): number => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = message[offset++] ?? 0;
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  };
  while (offset < message.length) {
    const start = offset;
    const [tag, value] = [varint(), varint()];
    if (tag % 8 === LENGTH_DELIMITED) offset += value;
    yield message.subarray(start, offset);
  }
}
