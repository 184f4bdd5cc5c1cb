import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createFileRegistry, type FileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

export const MODULE = "github.com/envoyproxy/go-control-plane/envoy";
export const MODULE_VERSION = "v1.40.0";

/** Envoy publishes its descriptors inside a Go module, so a small Go program prints them. */
export function fetchDescriptors(names: readonly string[]): FileRegistry {
  const folder = mkdtempSync(join(tmpdir(), "bulkhead-protos-"));
  const go = (...args: string[]): Buffer =>
    execFileSync("go", args, { cwd: folder, maxBuffer: 2 ** 28, stdio: ["ignore", "pipe", "inherit"] });
  try {
    writeFileSync(join(folder, "main.go"), printerSource(names));
    go("mod", "init", "descriptors");
    go("get", `${MODULE}@${MODULE_VERSION}`);
    return createFileRegistry(fromBinary(FileDescriptorSetSchema, go("run", "-mod=mod", ".")));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function printerSource(names: readonly string[]): string {
  const packages = new Set(names.map((name) => `${MODULE}/${name.split(".").slice(1, -1).join("/")}`));
  return `package main

import (
	"os"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
${[...packages].map((path) => `	_ "${path}"`).join("\n")}
)

var set descriptorpb.FileDescriptorSet
var seen = map[string]bool{}

// A file follows those that it imports.
func add(file protoreflect.FileDescriptor) bool {
	if !seen[file.Path()] {
		seen[file.Path()] = true
		for i := range file.Imports().Len() {
			add(file.Imports().Get(i).FileDescriptor)
		}
		set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
	}
	return true
}

func main() {
	protoregistry.GlobalFiles.RangeFiles(add)
	bytes, err := proto.Marshal(&set)
	if err != nil {
		panic(err)
	}
	os.Stdout.Write(bytes)
}
`;
}
