import { quote } from "../../../../model/index.ts";
import { isHostName } from "../../../text.ts";
import { ACCESS_CONTROL, exact, type Family } from "../family.ts";
import type { AnnotationReader } from "../reader.ts";

/** These add hosts, or change a whole one. ../other-names.ts and hosts/passthrough.ts do that. */
export const hosts: Family = {
  rows: {
    "server-alias": exact(
      "More names for all the paths that this namespace has on the host. A wildcard covers one label, and a `~regex` is not served.",
    ),
    "from-to-www-redirect": exact(
      "Redirects the host's name with or without `www.` to the host, unless an Ingress has that name.",
    ),
    "ssl-passthrough": exact(
      "Hands the host's TLS connections to the Service of the path `/`, if this namespace was the first on the host. They are closed while an access control covers that Service.",
      ACCESS_CONTROL,
    ),
  },
  parse(annotations) {
    aliasesIn(annotations);
    return undefined;
  },
};

const MAX_ALIASES = 100;

export function aliasesIn(annotations: AnnotationReader): string[] {
  const names = [...new Set(annotations.list("server-alias").map((name) => name.toLowerCase()))];
  if (names.length > MAX_ALIASES) {
    annotations.reject("server-alias", `has over ${MAX_ALIASES} names`);
    return [];
  }
  for (const name of names) {
    if (!isHostName(name)) annotations.reject("server-alias", `${quote(name)} is not a host name`);
    else if (name.startsWith("*"))
      annotations.differs(
        "server-alias",
        `${quote(name)} covers one label here, and any depth in ingress-nginx`,
      );
  }
  return names.filter(isHostName);
}
