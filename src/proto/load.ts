import { fileURLToPath } from "node:url";
import { loadSync, type PackageDefinition } from "@grpc/proto-loader";

/** Loads these files of protos/, and what they import. */
export function loadProtos(files: string[]): PackageDefinition {
  return loadSync(files, {
    includeDirs: [fileURLToPath(new URL("../../protos", import.meta.url))],
    keepCase: true,
    enums: String,
    longs: Number,
  });
}
