export { decode, encode, fieldNumber, type Message, serviceDefinition } from "./messages.ts";
export { any, duration, embed, textStruct, typeUrl, wrap } from "./values.ts";
