import { exact, type Family } from "../family.ts";

const DEFAULT = 1024 ** 2;

/** nginx's size: a number of bytes, or of KiB, MiB or GiB. */
function parseSize(text: string): number | undefined {
  const [, digits, unit = ""] = /^(\d{1,15})([kmg]?)$/i.exec(text) ?? [];
  const bytes = Number(digits) * 1024 ** ["", "k", "m", "g"].indexOf(unit.toLowerCase());
  return Number.isSafeInteger(bytes) ? bytes : undefined;
}

export const bodySize: Family = {
  rows: {
    "proxy-body-size": exact(
      "A larger request body gets 413: 1m by default, and 0 for no limit. A chunked one streams up to the limit.",
    ),
  },
  parse(annotations) {
    const bytes = annotations.value("proxy-body-size", parseSize, "a size such as 8m") ?? DEFAULT;
    return {
      policy: { bodyLimit: annotations.written("proxy-body-size") ? { bytes } : { bytes, isDefault: true } },
    };
  },
};
