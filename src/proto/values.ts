import { encode, type Message } from "./messages.ts";

export function typeUrl(name: string): string {
  return `type.googleapis.com/${name}`;
}

export interface AnyMessage {
  type_url: string;
  value: Buffer;
}

export function any<Name extends string>(name: Name, message: NoInfer<Message<Name>>): AnyMessage {
  return { type_url: typeUrl(name), value: encode(name, message) };
}

export function duration(milliseconds: number): { seconds: number; nanos: number } {
  return { seconds: Math.floor(milliseconds / 1000), nanos: Math.round((milliseconds % 1000) * 1e6) };
}

export function wrap<Value>(value: Value): { value: Value } {
  return { value };
}

const LENGTH_DELIMITED = 2;

/** Encodes a message as one field of a parent message. Append the result to the parent's bytes. */
export function embed(field: number, bytes: Buffer): Buffer {
  return embedEach(field, [bytes]);
}

/** Encodes messages as the entries of a repeated field, copying each only once. */
export function embedEach(field: number, messages: readonly Buffer[]): Buffer {
  const tag = field * 8 + LENGTH_DELIMITED;
  const size = messages.reduce((sum, { length }) => sum + varintSize(tag) + varintSize(length) + length, 0);
  const joined = Buffer.allocUnsafe(size);
  let offset = 0;
  for (const message of messages) {
    offset = writeVarint(joined, writeVarint(joined, offset, tag), message.length);
    joined.set(message, offset);
    offset += message.length;
  }
  return joined;
}

function varintSize(value: number): number {
  return value < 0x80 ? 1 : 1 + varintSize(value >>> 7);
}

/** Returns the offset after it. */
function writeVarint(target: Buffer, offset: number, value: number): number {
  target[offset] = value < 0x80 ? value : (value & 0x7f) | 0x80;
  return value < 0x80 ? offset + 1 : writeVarint(target, offset + 1, value >>> 7);
}

/** A Struct of strings. Its keys are sorted, because a map is encoded in the order of insertion. */
export function textStruct(entries: readonly (readonly [string, string])[]): {
  fields: Record<string, { stringValue: string }>;
} {
  const sorted = entries.toSorted(([a], [b]) => (a < b ? -1 : 1));
  return { fields: Object.fromEntries(sorted.map(([key, stringValue]) => [key, { stringValue }])) };
}
