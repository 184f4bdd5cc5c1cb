/* A client may reuse a connection for any name that its certificate has, and so reach one listener with the TLS settings of another. */
import { broaderNames } from "../../model/index.ts";
import type { PlacedListener } from "./merged-gateway.ts";

/** The TLS and HTTPS listeners whose hostname overlaps that of another on their port. One without a hostname overlaps all. */
export function overlappingAmong(listeners: readonly PlacedListener[]): Set<PlacedListener> {
  const withTls = listeners.filter(({ envoyListener }) => envoyListener?.protocol === "https");
  const byName = new Map(withTls.map((listener) => [`${listener.port} ${listener.hostname}`, listener]));
  return new Set(
    withTls.flatMap((listener) => {
      const broader = broaderNames(listener.hostname).flatMap(
        (name) => byName.get(`${listener.port} ${name}`) ?? [],
      );
      return broader.length > 0 ? [listener, ...broader] : [];
    }),
  );
}
