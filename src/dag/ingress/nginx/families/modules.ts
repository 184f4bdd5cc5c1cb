/* The annotations for modules of nginx that Envoy does not have. */
import { ACCESS_CONTROL, type Family, notServed, unlessOff } from "../family.ts";

export const modules: Family = {
  rows: {
    "enable-modsecurity": notServed("Put a web application firewall in front.", {
      ...ACCESS_CONTROL,
      isOn: unlessOff,
    }),
    "enable-owasp-core-rules": notServed("Put a web application firewall in front.", {
      ...ACCESS_CONTROL,
      isOn: unlessOff,
    }),
    "modsecurity-snippet": notServed("Put a web application firewall in front.", {
      ...ACCESS_CONTROL,
      isOn: unlessOff,
    }),
    "modsecurity-transaction-id": notServed("Put a web application firewall in front."),
    "fastcgi-index": notServed("Put an HTTP server in front of the FastCGI one."),
    "fastcgi-params-configmap": notServed("Put an HTTP server in front of the FastCGI one."),
    "stream-snippet": notServed("Use a TCPRoute or a UDPRoute."),
  },
};
