import { LOG_METADATA } from "../../config/log-fields.ts";
import type { TreeNode } from "../../model/index.ts";
import { formatPath, splitObjectId } from "../../model/index.ts";
import type { Message } from "../../proto/index.ts";
import { textStruct } from "../../proto/index.ts";

/** The field that the route was written in, such as `spec.routes[1]`. */
const FIELD_KEY = "dev.bulkhead.field";

/** Names the object and the field that an Envoy route came from, for access logs and for `explain`. */
export function routeMetadata({ member, at }: TreeNode): Message<"envoy.config.core.v3.Metadata"> {
  const parts = Object.entries(splitObjectId(member.object)).map(
    ([part, value]) => [`io.projectcontour.${part}`, value] as const,
  );
  return { filter_metadata: { [LOG_METADATA]: textStruct([...parts, [FIELD_KEY, formatPath(at)]]) } };
}
