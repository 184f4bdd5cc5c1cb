export { decode, encode, fieldNumber, type Message, serviceDefinition } from "./messages.ts";
export { type AnyMessage, any, duration, embed, embedEach, textStruct, typeUrl, wrap } from "./values.ts";
