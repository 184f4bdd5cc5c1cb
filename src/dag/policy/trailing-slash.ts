import type { PolicyDescriptor } from "./descriptor.ts";

export const stripsTrailingSlash: PolicyDescriptor<true> = {
  name: "no trailing slash in redirects",
  fields: ["stripTrailingSlashInRedirects"],
  controlsAccess: false,
  readRoutePolicy: (spec) => spec.stripTrailingSlashInRedirects,
  applyTo(route) {
    const { action } = route;
    const keepsPath = action.kind === "redirect" && !(action.path ?? action.newPrefix ?? action.regex);
    return keepsPath ? { ...route, action: { ...action, stripsSlash: true } } : route;
  },
  describe: () => "a redirect leaves out a trailing slash",
};
