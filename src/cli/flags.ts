/* The kinds of value that flags take. Each parser tells a wrong value what would be right. */
import { isIP } from "node:net";
import { InvalidArgumentError, Option } from "commander";
import { parseDuration } from "../api/duration.ts";
import { type CertificateFiles, splitList } from "../config/index.ts";
import { UserError } from "../telemetry/errors.ts";

type Parser<Value> = (text: string) => Value;

export function flag<Value>(
  flags: string,
  description: string,
  parse?: Parser<Value>,
  fallback?: Value,
): Option {
  const option = new Option(flags, description);
  if (parse) option.argParser(parse);
  return fallback === undefined ? option : option.default(fallback, String(fallback));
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
const DNS_NAME = /^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/;

export const text = checked(String, (value) => value !== "", "some text");
export const amount = checked(toNumber, (value) => value >= 0, "a number");
export const count = checked(toNumber, Number.isSafeInteger, "a whole number");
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
export const objectNames = checked(
  splitList,
  (names) => names.every((name) => DNS_NAME.test(name)),
  "Kubernetes names with commas between",
);
export const duration = checked(
  (written) => parseDuration(written) ?? 0,
  (value) => value > 0 && value <= 86_400_000,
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
