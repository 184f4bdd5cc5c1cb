import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";
import { errorMessage, fileErrorMessage, UserError } from "../telemetry/errors.ts";

/** One side of mTLS, in PEM. */
export interface Identity {
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

/** Reads the controller's identity from the files that its flags name. */
export function readIdentity(files: Record<"caFile" | "certFile" | "keyFile", string>): Identity {
  const identity = {
    ca: readPem(files.caFile, "--contour-cafile"),
    cert: readPem(files.certFile, "--contour-cert-file"),
    key: readPem(files.keyFile, "--contour-key-file"),
  };
  try {
    createSecureContext(identity);
  } catch (cause) {
    throw new UserError(
      `--contour-cert-file and --contour-key-file are not a usable pair: ${errorMessage(cause)}`,
    );
  }
  return identity;
}

function readPem(path: string, flag: string): string {
  let content: string;
  try {
    content = readFileSync(path, "utf8");
  } catch (cause) {
    throw new UserError(`cannot read ${flag} ${path}: ${fileErrorMessage(cause)}`);
  }
  if (!content.includes("-----BEGIN ")) throw new UserError(`${flag} ${path} holds no PEM block`);
  return content;
}
