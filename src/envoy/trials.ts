/*
 * A trial asks Envoy to validate a part of a resource without that part going live. It ends in a sentinel that
 * Envoy always rejects, and Envoy stops at the first error. So a NACK that names the sentinel means that
 * everything before it is valid. Either way, Envoy keeps its current configuration.
 */
import type { Listener } from "../model/index.ts";
import type { ResourceName } from "../proto/resource.ts";
import type { EnvoySettings } from "./common.ts";
import { settingsOf } from "./common.ts";
import { httpsChain, listenerHead, listenerPiece } from "./listeners/listener.ts";
import { tablePiece } from "./routes/route-table.ts";
import { caName, caSecret, keyPairSecret } from "./secret.ts";

/** No host can have this name, because of the underscore. */
const SENTINEL = "bulkhead_trial.invalid";
const SAMPLE = "bulkhead_specimen.invalid";

export function trialBody({ type }: ResourceName, parts: readonly Buffer[]): Buffer {
  const sentinel =
    type === "listener"
      ? listenerPiece({ filter_chain_match: { server_names: [SENTINEL] }, filters: [{ name: SENTINEL }] })
      : tablePiece({ name: SENTINEL, domains: [SENTINEL, SENTINEL] });
  return Buffer.concat([...parts, sentinel]);
}

export function blamesSentinel(refusal: string): boolean {
  return refusal.includes(SENTINEL);
}

/** A listener with all the administrator's settings and nothing from any tenant. */
export function sampleListener(listener: Listener, settings: EnvoySettings): Buffer[] {
  const head = listenerHead(listener, settings);
  if (listener.protocol !== "https") return [head];
  const termination = { ...settings.tls, keyPairs: [SENTINEL] };
  const chain = httpsChain(termination, listener.label, {
    tables: { name: SAMPLE, isSharded: false },
    settings: settingsOf(listener.fleet, settings),
  });
  return [head, listenerPiece({ ...chain, filter_chain_match: { server_names: [SAMPLE] } })];
}

/** A secret of the same kind that Envoy is sure to reject. */
export function invalidSecret(name: string): Buffer {
  const isCa = name.endsWith(caName(""));
  return (isCa ? caSecret(name, SENTINEL) : keyPairSecret(name, { chain: SENTINEL, key: SENTINEL })).body;
}
