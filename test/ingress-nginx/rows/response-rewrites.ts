import { nginxIngress, type Scenario } from "../scenario.ts";

const headers = { location: "http://localhost/login", "set-cookie": "id=1; Domain=localhost; Path=/one/two" };

export default [
  {
    name: "proxy-redirect",
    what: "a backend's Location and cookies are corrected, and a regex is reported",
    services: { web: { status: 302, headers } },
    ingresses: [
      nginxIngress("all", "all.proxy-redirect.test", {
        annotations: {
          "proxy-redirect-from": "http://localhost/",
          "proxy-redirect-to": "https://shop.test/app/",
          "proxy-cookie-domain": "localhost shop.test",
          "proxy-cookie-path": "/one/ /",
        },
      }),
      nginxIngress("regex", "regex.proxy-redirect.test", {
        annotations: {
          "proxy-redirect-from": "~^http://(.*)",
          "proxy-redirect-to": "/",
          "proxy-cookie-path": "off",
        },
      }),
    ],
    requests: [
      {
        url: "http://all.proxy-redirect.test/",
        answer: {
          status: 302,
          location: "https://shop.test/app/login",
          cookie: "id; domain=shop.test; path=/two",
        },
      },
      { url: "http://regex.proxy-redirect.test/", answer: { status: 302, headers } },
    ],
    events: { regex: [/proxy-redirect-from.*no regex/] },
  },
] satisfies Scenario[];
