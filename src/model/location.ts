/** Where an Envoy runs, as far as that is known. */
export interface Location {
  readonly zone?: string | undefined;
  readonly node?: string | undefined;
}
