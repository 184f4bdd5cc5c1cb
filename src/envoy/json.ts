/** A message in protobuf's JSON mapping. */
export type Json = Record<string, unknown>;

/** The JSON form of an `Any`. */
export function typed(name: string, message: Json): Json {
  return { "@type": `type.googleapis.com/${name}`, ...message };
}
