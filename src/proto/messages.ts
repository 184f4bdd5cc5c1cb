import type { ServiceDefinition } from "@grpc/grpc-js";
import type { MessageTypeDefinition } from "@grpc/proto-loader";
import type { ProtoGrpcType } from "./generated/all.ts";
import { loadProtos } from "./load.ts";

type Lookup<Tree, Name extends string> = Name extends `${infer Head}.${infer Rest}`
  ? Lookup<Tree[Head & keyof Tree], Rest>
  : Tree[Name & keyof Tree];

/**
 * A message's fields, by its full name. The encoder drops a misspelt field without a word,
 * so every message is built through this type.
 */
export type Message<Name extends string> =
  Lookup<ProtoGrpcType, Name> extends { serialize: (value: infer Fields) => Buffer } ? Fields : never;

const definitions = loadProtos(["bulkhead/all.proto"]);

function messageDefinition(name: string): MessageTypeDefinition<object, object> {
  const definition = definitions[name];
  if (definition?.format !== "Protocol Buffer 3 DescriptorProto")
    throw new Error(`protos/ has no message ${name}`);
  return definition as MessageTypeDefinition<object, object>;
}

export function serviceDefinition(name: string): ServiceDefinition {
  const definition = definitions[name];
  if (!definition || "format" in definition) throw new Error(`protos/ has no service ${name}`);
  return definition;
}

export function encode<Name extends string>(name: Name, message: NoInfer<Message<Name>>): Buffer {
  return messageDefinition(name).serialize(message as object);
}

export function decode<Name extends string>(name: Name, bytes: Buffer): Message<Name> {
  return messageDefinition(name).deserialize(bytes) as Message<Name>;
}

interface Field {
  readonly name: string;
  readonly number: number;
}

export function fieldNumber<Name extends string>(name: Name, field: keyof Message<Name> & string): number {
  const { field: fields } = messageDefinition(name).type as { field: readonly Field[] };
  const found = fields.find((candidate) => candidate.name === field);
  if (!found) throw new Error(`${name} has no field ${field}`);
  return found.number;
}
