import { ACCESS_CONTROL, type Family, notServed } from "../family.ts";

export const authUrl: Family = {
  rows: {
    "auth-url": notServed("", ACCESS_CONTROL),
    "auth-signin": notServed("", ACCESS_CONTROL),
    "auth-snippet": notServed("", ACCESS_CONTROL),
    "auth-method": notServed(),
    "auth-request-redirect": notServed(),
    "auth-proxy-set-headers": notServed(),
    "auth-signin-redirect-param": notServed(),
    "auth-response-headers": notServed(),
    "auth-always-set-cookie": notServed(),
    "auth-cache-key": notServed(),
    "auth-cache-duration": notServed(),
    "auth-keepalive": notServed(),
    "auth-keepalive-requests": notServed(),
    "auth-keepalive-timeout": notServed(),
    "auth-keepalive-share-vars": notServed(),
    "enable-global-auth": notServed(),
  },
};
