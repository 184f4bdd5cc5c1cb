import { any } from "../../proto/index.ts";
import type { EnvoySettings } from "../common.ts";
import { DISABLED, type Filter, type HttpFilter, perRoute } from "./filter.ts";

const contentTypes: readonly string[] = [
  ...["css", "ecmascript", "html", "javascript", "js", "jscript", "plain", "x-javascript", "x-js", "xml"].map(
    (subtype) => `text/${subtype}`,
  ),
  ...["ecmascript", "javascript", "json", "x-javascript", "x-json", "xhtml+xml", "xml"].map(
    (subtype) => `application/${subtype}`,
  ),
  ...["", "+json", "+proto", "+thrift", "-text", "-text+proto", "-text+thrift"].map(
    (variant) => `application/grpc-web${variant}`,
  ),
  "image/svg+xml",
];

const libraries = {
  gzip: "envoy.extensions.compression.gzip.compressor.v3.Gzip",
  brotli: "envoy.extensions.compression.brotli.compressor.v3.Brotli",
  zstd: "envoy.extensions.compression.zstd.compressor.v3.Zstd",
} as const;

const NAME = "envoy.filters.http.compressor";

export const compression: Filter<"uncompressed"> = {
  policy: "uncompressed",
  httpFilters: ({ settings }) => compressor(settings.compression),
  routeFields: ({ uncompressed }) => uncompressed && perRoute(NAME, DISABLED),
};

function compressor(name: EnvoySettings["compression"]): HttpFilter[] {
  if (name === "disabled") return [];
  const typed_config = any("envoy.extensions.filters.http.compressor.v3.Compressor", {
    compressor_library: { name, typed_config: any(libraries[name], {}) },
    response_direction_config: {
      // Envoy 1.40 warns that this field is deprecated, but 1.38 lacks its successor.
      common_config: { content_type: [...contentTypes] },
      // Content-Range counts the bytes that the backend sent.
      uncompressible_response_codes: [206],
      // Envoy would remove a strong ETag, and caches could not revalidate.
      weaken_etag_on_compress: true,
    },
  });
  return [{ name: NAME, typed_config }];
}
