import { expect } from "vitest";
import { row } from "../row.ts";

const answering = (...headers: string[]) =>
  `/?${headers.map((one) => `header=${encodeURIComponent(one)}`).join("&")}`;

export default [
  row({
    name: "response-rewrites",
    recipe: "Correct a backend's redirects and cookies",
    async check(client) {
      const { headers } = await client.request(
        answering(
          "location:http://localhost:8080/cart?a=%1",
          "refresh:5; URL=http://localhost:8080/wait",
          "set-cookie:a=path=/x; path=/cart; Domain=.LocalHost; HttpOnly",
          "set-cookie:b=1; Domain=other.test",
        ),
      );
      expect(headers).toMatchObject({
        location: "/shop/cart?a=%1",
        refresh: "5; URL=/shop/wait",
        "set-cookie": [
          "a=path=/x; path=/shop/cart; Domain=shop.example.com; HttpOnly",
          "b=1; Domain=other.test",
        ],
      });
      const elsewhere = "https://other.test/http://localhost:8080/";
      expect((await client.request(answering(`location:${elsewhere}`))).headers.location).toBe(elsewhere);
    },
    broken: {
      spec: { responseRewritePolicy: { cookiePath: { from: "/", to: "/; Domain=test" } } },
      fails: "left out",
      says: /responseRewritePolicy\.cookiePath\.to/,
    },
  }),
];
