export { decode, encode, fieldNumber, type Message, serviceDefinition } from "./messages.ts";
export { any, duration, embed, typeUrl, wrap } from "./values.ts";
