/* XXH64 with the seed 0, by which Envoy's ring hash places its endpoints and its keys. */
const [PRIME_1, PRIME_2, PRIME_3, PRIME_4, PRIME_5] = [
  0x9e3779b185ebca87n,
  0xc2b2ae3d27d4eb4fn,
  0x165667b19e3779f9n,
  0x85ebca77c2b2ae63n,
  0x27d4eb2f165667c5n,
];
const STRIPE = 32;

export function xxHash64(text: string): bigint {
  const bytes = Buffer.from(text);
  let offset = bytes.length - (bytes.length % STRIPE);
  let hash = u64((offset > 0 ? hashStripes(bytes) : PRIME_5) + BigInt(bytes.length));
  for (; offset + 8 <= bytes.length; offset += 8)
    hash = u64(rotate(hash ^ round(0n, bytes.readBigUInt64LE(offset)), 27n) * PRIME_1 + PRIME_4);
  for (; offset + 4 <= bytes.length; offset += 4)
    hash = u64(rotate(hash ^ u64(BigInt(bytes.readUInt32LE(offset)) * PRIME_1), 23n) * PRIME_2 + PRIME_3);
  for (const byte of bytes.subarray(offset))
    hash = u64(rotate(hash ^ u64(BigInt(byte) * PRIME_5), 11n) * PRIME_1);
  hash = u64((hash ^ (hash >> 33n)) * PRIME_2);
  hash = u64((hash ^ (hash >> 29n)) * PRIME_3);
  return hash ^ (hash >> 32n);
}

/** Each of four lanes takes eight bytes of every whole stripe. */
function hashStripes(bytes: Buffer): bigint {
  let lanes = [PRIME_1 + PRIME_2, PRIME_2, 0n, -PRIME_1].map(u64);
  for (let offset = 0; offset + STRIPE <= bytes.length; offset += STRIPE)
    lanes = lanes.map((lane, index) => round(lane, bytes.readBigUInt64LE(offset + 8 * index)));
  const sum = [1n, 7n, 12n, 18n].reduce((total, bits, index) => total + rotate(lanes[index] ?? 0n, bits), 0n);
  return lanes.reduce((hash, lane) => u64((hash ^ round(0n, lane)) * PRIME_1 + PRIME_4), u64(sum));
}

function round(accumulator: bigint, input: bigint): bigint {
  return u64(rotate(u64(accumulator + input * PRIME_2), 31n) * PRIME_1);
}

function rotate(value: bigint, bits: bigint): bigint {
  return u64(value << bits) | (value >> (64n - bits));
}

function u64(value: bigint): bigint {
  return BigInt.asUintN(64, value);
}
