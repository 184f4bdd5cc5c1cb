import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";
import { ChannelCredentials, ServerCredentials } from "@grpc/grpc-js";
import { namesController } from "../pki/names.ts";
import { errorMessage, fileErrorMessage, UserError } from "../telemetry/index.ts";

export interface Identity {
  readonly ca: Buffer;
  readonly cert: Buffer;
  readonly key: Buffer;
}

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

/** With an identity, a client must show a certificate from the same authority. */
export function serverCredentials(identity: Identity | undefined): ServerCredentials {
  if (!identity) return ServerCredentials.createInsecure();
  return ServerCredentials.createSsl(
    identity.ca,
    [{ cert_chain: identity.cert, private_key: identity.key }],
    true,
  );
}

/** For calling another replica, which is known by the name in its certificate and not by its address. */
export function replicaCredentials(identity: Identity | undefined): ChannelCredentials {
  if (!identity) return ChannelCredentials.createInsecure();
  return ChannelCredentials.createSsl(identity.ca, identity.key, identity.cert, {
    checkServerIdentity: (_host, certificate) =>
      namesController(certificate.subjectaltname)
        ? undefined
        : new Error("the peer's certificate is no controller's"),
  });
}

function readPem(path: string, flag: string): Buffer {
  let content: Buffer;
  try {
    content = readFileSync(path);
  } catch (cause) {
    throw new UserError(`cannot read ${flag} ${path}: ${fileErrorMessage(cause)}`);
  }
  if (!content.includes("-----BEGIN ")) throw new UserError(`${flag} ${path} holds no PEM block`);
  return content;
}
