import type { Settings } from "../../config/settings.ts";
import type { Reader } from "../../incremental/index.ts";
import type { Inputs } from "../inputs.ts";
import type { Secrets } from "../secrets.ts";

/** What compiling one HTTPProxy may look at. */
export interface Context {
  readonly read: Reader;
  readonly inputs: Inputs;
  readonly secrets: Secrets;
  readonly settings: Settings;
  /** The object's own. */
  readonly namespace: string;
}
