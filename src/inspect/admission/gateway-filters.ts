import { type Fields, fieldsOf, itemsOf } from "../../api/lenient.ts";
import { backendReference, localReference } from "./gateway-references.ts";
import { dnsName, port } from "./names.ts";
import {
  anyText,
  boolean,
  enumOf,
  integer,
  list,
  object,
  type Rule,
  type Schema,
  text,
  union,
  withDefault,
} from "./schema.ts";

export const METHODS = "GET HEAD POST PUT DELETE CONNECT OPTIONS TRACE PATCH";
export const PATH_CHARACTERS = "^(?:[-A-Za-z0-9/._~!$&'()*+,;=:@]|%[0-9a-fA-F]{2})+$";

export const headerName = text(1, 256, "^[-!#$%&'*+.^_`|~0-9A-Za-z]+$", "a header name");
export const headerValue = text(
  1,
  4096,
  "^[!-~]+([\\t ][!-~]+)*$",
  "printable ASCII, with single spaces between words",
);

const distinct = { uniqueBy: [] };
const headers = list(object({ "name!": headerName, "value!": headerValue }), 16, { uniqueBy: ["name"] });
const headerModifier = object({ set: headers, add: headers, remove: list(anyText, 16, distinct) });

const pathModifier = object(
  {
    "type!": enumOf("ReplaceFullPath ReplacePrefixMatch"),
    replaceFullPath: text(undefined, 1024),
    replacePrefixMatch: text(undefined, 1024),
  },
  union("type", { ReplaceFullPath: "replaceFullPath", ReplacePrefixMatch: "replacePrefixMatch" }),
);

const mirror = object(
  {
    "backendRef!": backendReference(),
    percent: integer(0, 100),
    fraction: object(
      { "numerator!": integer(0), denominator: withDefault(integer(1), 100) },
      ({ numerator, denominator }) => Number(numerator) > Number(denominator) && "is more than one",
    ),
  },
  ({ percent, fraction }) =>
    percent !== undefined && fraction !== undefined && "has both percent and fraction; keep one",
);

function starAlone(field: string): Rule {
  return (cors) =>
    itemsOf(cors[field]).length > 1 &&
    itemsOf(cors[field]).includes("*") &&
    `has * beside other entries in ${field}`;
}

const origin = text(
  1,
  253,
  "^(\\*|https?://((\\*\\.)?([-a-zA-Z0-9]+\\.)*[-a-zA-Z0-9]+|\\*)(:[0-9]{1,5})?)$",
  "an origin, such as https://example.com, or *",
);
const cors = object(
  {
    allowOrigins: list(origin, 64, distinct),
    allowMethods: list(enumOf(`${METHODS} *`), 9, distinct),
    allowHeaders: list(headerName, 64, distinct),
    exposeHeaders: list(headerName, 64, distinct),
    allowCredentials: boolean,
    maxAge: withDefault(integer(1), 5),
  },
  ...["allowOrigins", "allowMethods", "allowHeaders"].map(starAlone),
);

const passedHeaders = list(anyText, 64, distinct);
const externalAuth = object(
  {
    "protocol!": enumOf("HTTP GRPC"),
    "backendRef!": backendReference(),
    grpc: object({ allowedHeaders: passedHeaders }),
    http: object({
      path: text(undefined, 1024, PATH_CHARACTERS, "a path"),
      allowedHeaders: passedHeaders,
      allowedResponseHeaders: passedHeaders,
    }),
    forwardBody: object({ maxSize: integer(0) }),
  },
  union("protocol", { HTTP: "http", GRPC: "grpc" }),
);

/** By type: the field that holds its settings, and their schema. */
const FILTERS = {
  RequestHeaderModifier: ["requestHeaderModifier", headerModifier],
  ResponseHeaderModifier: ["responseHeaderModifier", headerModifier],
  RequestMirror: ["requestMirror", mirror],
  RequestRedirect: [
    "requestRedirect",
    object({
      scheme: enumOf("http https"),
      hostname: dnsName,
      port,
      path: pathModifier,
      statusCode: { type: "integer", enum: [301, 302, 303, 307, 308], default: 302 },
    }),
  ],
  URLRewrite: ["urlRewrite", object({ hostname: dnsName, path: pathModifier })],
  CORS: ["cors", cors],
  ExternalAuth: ["externalAuth", externalAuth],
  ExtensionRef: ["extensionRef", localReference],
} as const satisfies Record<string, readonly [string, Schema]>;
type FilterType = keyof typeof FILTERS;

export const EVERY_FILTER = Object.keys(FILTERS) as FilterType[];
const REPEATABLE: readonly unknown[] = ["RequestMirror", "ExternalAuth", "ExtensionRef"];

export function filters(types: readonly FilterType[]): Schema {
  const settings = Object.fromEntries(types.map((type) => [type, FILTERS[type][0]]));
  const schemas = Object.fromEntries(types.map((type) => FILTERS[type]));
  return list(object({ "type!": enumOf(types.join(" ")), ...schemas }, union("type", settings)), 16);
}

export function filtersOf(owner: unknown): Fields[] {
  return itemsOf(fieldsOf(owner).filters).map(fieldsOf);
}

/** For a rule or a backend. */
export const filtersAgree: Rule = (owner) => {
  const types = filtersOf(owner).map(({ type }) => type);
  const repeated = types.find((type, index) => types.indexOf(type) < index && !REPEATABLE.includes(type));
  if (repeated) return `has two filters of type ${repeated}; keep one`;
  return (
    types.includes("RequestRedirect") &&
    types.includes("URLRewrite") &&
    "both redirects and rewrites; keep one"
  );
};
