/* The types of value that flags take. Each parser's error says what a valid value is. */
import { isIP } from "node:net";
import { type Command, InvalidArgumentError, Option } from "commander";
import { parseDuration } from "../api/duration.ts";
import { parseQuantity } from "../api/quantity.ts";
import { type CertgenSettings, type CertificateFiles, splitList } from "../config/index.ts";
import { UserError } from "../telemetry/errors.ts";

type Parser<Value> = (text: string) => Value;

/** An option whose type carries its usage, such as `--xds-port <port>`, and its value's type. `types` is never set. */
export type Flag<Usage extends string, Value> = Option & { readonly types?: [Usage, Value] };

type CamelCase<S> = S extends `${infer Head}-${infer Rest}` ? `${Head}${Capitalize<CamelCase<Rest>>}` : S;
type NameIn<Usage> = `${Usage & string} ` extends `${string}--${infer Name} ${string}` ? Name : never;
type TypesOf<One> = One extends Flag<infer Usage, infer Value> ? [CamelCase<NameIn<Usage>>, Value] : never;

/** The values that commander parses for a list of flags. */
export type FlagsOf<List extends readonly Option[]> = {
  readonly [Types in TypesOf<List[number]> as Types[0]]: Types[1];
};

export function flag<Usage extends string, Value = Usage extends `${string}>` ? string : boolean>(
  usage: Usage,
  description: string,
  parse?: Parser<Value>,
): Flag<Usage, NoInfer<Value> | undefined>;
export function flag<Usage extends string, Value>(
  usage: Usage,
  description: string,
  parse: Parser<Value>,
  fallback: Value,
): Flag<Usage, Value>;
export function flag(
  usage: string,
  description: string,
  parse?: Parser<unknown>,
  fallback?: unknown,
): Option {
  const option = new Option(usage, description);
  if (parse) option.argParser(parse);
  const shown = parse === duration || parse === delay ? `${Number(fallback) / 1000}s` : String(fallback);
  return fallback === undefined ? option : option.default(fallback, shown);
}

export function choice<Usage extends string, Value extends string>(
  usage: Usage,
  description: string,
  choices: readonly Value[],
  fallback: Value,
): Flag<Usage, Value> {
  return new Option(usage, description).choices(choices).default(fallback);
}

export function withOptions(command: Command, options: readonly Option[]): Command {
  return options.reduce((result, option) => result.addOption(option), command);
}

/** The flags that the user gave, without those that only have their default. */
export function givenFlags<Flags extends object>(command: Command): Partial<Flags> {
  const given = Object.entries(command.opts()).filter(
    ([name]) => command.getOptionValueSource(name) !== "default",
  );
  return Object.fromEntries(given) as Partial<Flags>;
}

function checked<Value>(
  convert: Parser<Value>,
  isRight: (value: Value) => boolean,
  expected: string,
): Parser<Value> {
  return (written) => {
    const value = convert(written);
    if (!isRight(value)) throw new InvalidArgumentError(`It must be ${expected}.`);
    return value;
  };
}

const toNumber: Parser<number> = (written) => (/^\d+(\.\d+)?$/.test(written) ? Number(written) : Number.NaN);
const DAY = 86_400_000;
const DNS_NAME = /^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/;

export const text = checked(String, (value) => value !== "", "some text");
export const amount = checked(toNumber, (value) => value >= 0, "a number");
export const count = checked(toNumber, Number.isSafeInteger, "a whole number");
export const bytes = checked(parseQuantity, (value) => value >= 1, "a quantity such as 1Gi");
export const port = checked(
  toNumber,
  (value) => Number.isInteger(value) && value >= 1 && value <= 65_535,
  "a port from 1 to 65535",
);
export const ipAddress = checked(String, (value) => isIP(value) !== 0, "an IP address");
export const host = checked(
  String,
  (value) => isIP(value) !== 0 || DNS_NAME.test(value.toLowerCase()),
  "an IP address or a host name",
);
export const objectName = checked(
  String,
  (value) => DNS_NAME.test(value),
  "a Kubernetes name, in lower case",
);
export const namespacedName = checked(
  String,
  (value) => value.split("/").length === 2 && value.split("/").every((part) => DNS_NAME.test(part)),
  "a namespace and a name, such as edge/public",
);
export const objectNames = checked(
  splitList,
  (names) => names.every((name) => DNS_NAME.test(name)),
  "Kubernetes names with commas between",
);
export const duration = checked(
  (written) => parseDuration(written) ?? 0,
  (value) => value > 0 && value <= DAY,
  "a duration such as 15s, and at most 24h",
);

/** All three files, or none. `flags` names them for the message. */
export function certificateFiles(
  files: Partial<CertificateFiles>,
  flags: string,
): CertificateFiles | undefined {
  const { caFile, certFile, keyFile } = files;
  if (caFile && certFile && keyFile) return { caFile, certFile, keyFile };
  if (caFile || certFile || keyFile) throw new UserError(`give all of ${flags}, or none of them`);
  return undefined;
}

export const delay = checked(
  (written) => parseDuration(written) ?? -1,
  (value) => value >= 0 && value <= DAY,
  "a duration such as 15s, and at most 24h",
);

/** Contour takes this flag and ignores it, and old manifests still pass it. */
export function ignoredAdminPort(): Option {
  const warn = (): void =>
    void process.stderr.write("warning: --admin-port does nothing; the admin interface is a Unix socket\n");
  return new Option("--admin-port <port>").argParser(warn).hideHelp();
}

export const accessOptions = [
  flag("--incluster", "Uses the Pod's service account."),
  flag("--kubeconfig <path>", "The kubeconfig to use outside a cluster."),
];

const days = checked(
  toNumber,
  (value) => value > 0 && value <= 3650,
  "a number of days above 0, and at most 3650",
);
const suffix = checked(
  String,
  (value) => DNS_NAME.test(`x${value}`),
  "the end of a Kubernetes name, in lower case",
);

export const certgenOptions = [
  flag(
    "--certificate-lifetime <days>",
    "How long a certificate lasts. It is renewed when a third of that is left.",
    days,
    365,
  ),
  flag(
    "--secrets-name-suffix <text>",
    "Goes after the names `bulkhead-ca`, `contourcert` and `envoycert`.",
    suffix,
  ),
];
export type CertgenFlags = FlagsOf<typeof certgenOptions>;

export function certgenSettings(flags: CertgenFlags): CertgenSettings {
  return { lifetime: flags.certificateLifetime * DAY, nameSuffix: flags.secretsNameSuffix ?? "" };
}
