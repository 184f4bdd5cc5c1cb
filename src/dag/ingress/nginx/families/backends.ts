import { ACCESS_CONTROL, type Family, notServed, unlessOff } from "../family.ts";

export const backends: Family = {
  rows: {
    "backend-protocol": notServed(),
    "proxy-ssl-secret": notServed(),
    "proxy-ssl-verify": notServed("", { ...ACCESS_CONTROL, isOn: unlessOff }),
    "proxy-ssl-verify-depth": notServed(),
    "proxy-ssl-name": notServed(),
    "proxy-ssl-server-name": notServed(),
    "proxy-ssl-protocols": notServed(),
    "proxy-ssl-ciphers": notServed(),
    "upstream-vhost": notServed(),
    "connection-proxy-header": notServed(),
    "proxy-http-version": notServed(),
    "service-upstream": notServed(),
  },
};
