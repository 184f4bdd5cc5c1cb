import { suspectSettings, withoutSettings } from "../../config/index.ts";
import { sampleListener } from "../../envoy/index.ts";
import type { EnvoyStream } from "../../xds/index.ts";
import type { DeliveryContext } from "../context.ts";
import { tryResource } from "./bisection.ts";
import type { Culprit } from "./culprits.ts";

/** Tries each setting that only Envoy can validate, one at a time, on listeners that contain no user's configuration. */
export async function findRejectedSettings(
  { model, settings }: DeliveryContext,
  fleet: string,
  stream: EnvoyStream,
): Promise<Culprit<string>[]> {
  const suspects = suspectSettings(settings.envoy);
  if (suspects.length === 0) return [];
  const listeners = [...model.listeners.entries()].flatMap(([, listener]) =>
    listener.fleet === fleet && listener.protocol !== "udp" ? listener : [],
  );

  const trial = async (kept: string | undefined): Promise<string | undefined> => {
    const variant = withoutSettings(
      settings.envoy,
      suspects.filter((name) => name !== kept),
    );
    for (const listener of listeners) {
      const parts = sampleListener(listener, variant);
      const nack = await tryResource(stream, { type: "listener", name: listener.name }, parts);
      if (nack !== undefined) return nack;
    }
    return undefined;
  };

  if ((await trial(undefined)) !== undefined) return [];
  const culprits: Culprit<string>[] = [];
  for (const item of suspects) {
    const message = await trial(item);
    if (message !== undefined) culprits.push({ item, message });
  }
  return culprits;
}
