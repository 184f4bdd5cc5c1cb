/* The tree as a page. It has no script and loads nothing, and all its state is in its URL. */
import { createHash } from "node:crypto";
import { UserError } from "../../telemetry/errors.ts";
import { explain, readRequest } from "../explain/index.ts";
import { isSuccess, sectionsOf } from "../explain/print.ts";
import { nameOf } from "../finding.ts";
import { counted } from "../terminal.ts";
import type { View } from "../view.ts";
import { grantsBox, listGrants } from "./grants.ts";
import { type Html, html } from "./html.ts";
import { listHosts, listUnplaced, type Unplaced } from "./selection.ts";
import { STYLE } from "./style.ts";
import { hostTree, problemList } from "./tree.ts";

export { asDot } from "./dot.ts";

export const CONTENT_POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash("sha256").update(STYLE.markup).digest("base64")}'`,
  "form-action 'self'",
  "frame-ancestors 'none'",
].join("; ");

const PAGE_SIZE = 50;

export function treePage(view: View, query: URLSearchParams): string {
  const filter = { search: (query.get("q") ?? "").trim().toLowerCase(), onlyBroken: query.has("broken") };
  const { listed, total, broken } = listHosts(view, filter);
  const unplaced = listUnplaced(view, filter);
  const grants = listGrants(view, filter);
  const pages = Math.ceil(Math.max(listed.length, unplaced.length, grants.length, 1) / PAGE_SIZE);
  const page = Math.min(Math.max(Number.parseInt(query.get("page") ?? "", 10) || 1, 1), pages);
  const onPage = <Item>(items: readonly Item[]): Item[] =>
    items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  return html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Bulkhead</title><style>${STYLE}</style>
<h1>Bulkhead</h1>
<p>${counted(total, "host")}, ${broken} with something broken. <a href="dag">Graphviz</a> · <a href="fleet">Envoys</a></p>
${forms(query)}
<main>${query.get("url") ? answerBox(view, query) : undefined}
${listed.length + unplaced.length + grants.length === 0 && html`<p>${total === 0 ? "No object has a host yet." : "Nothing matches."}</p>`}
${onPage(listed).map((one) => hostTree(one, view))}${unplacedBox(onPage(unplaced))}${grantsBox(onPage(grants))}</main>
${pages > 1 && pager(query, page, pages)}
</html>`.markup;
}

function forms(query: URLSearchParams): Html {
  const given = (name: string): string => query.get(name) ?? "";
  return html`<form role="search">
<input class="wide" type="search" name="q" value="${given("q")}" aria-label="Search" placeholder="Host, object, path or Service">
<label><input type="checkbox" name="broken" ${query.has("broken") && "checked"}> Only what is broken</label>
<button>Show</button></form>
<form><input name="method" size="7" value="${given("method") || "GET"}" aria-label="Method">
<input class="wide" name="url" value="${given("url")}" aria-label="URL" placeholder="https://example.com/path" required>
<textarea name="headers" rows="1" aria-label="Headers" placeholder="Name: value">${given("headers")}</textarea>
<button>Explain</button></form>`;
}

function answerBox(view: View, query: URLSearchParams): Html {
  const headers = (query.get("headers") ?? "").split("\n").filter((line) => line.trim() !== "");
  const text = {
    url: query.get("url") ?? "",
    method: query.get("method")?.trim() || undefined,
    headers,
    gateway: query.get("gateway") ?? undefined,
  };
  try {
    const explanation = explain(readRequest(text), view);
    const rows = sectionsOf(explanation).map(
      ([label, lines]) => html`<dt>${label}</dt>${lines.map((line) => html`<dd>${line}</dd>`)}`,
    );
    return html`<section class="answer ${isSuccess(explanation) ? "serving" : "held"}"><dl>${rows}</dl></section>`;
  } catch (cause) {
    if (!(cause instanceof UserError)) throw cause;
    return html`<section class="answer held" role="alert">Cannot explain it: ${cause.message}</section>`;
  }
}

function unplacedBox(unplaced: readonly Unplaced[]): Html | undefined {
  const items = unplaced.map(
    ({ id, problems }) =>
      html`<li><span class="node dropped"><b>${nameOf(id)}</b></span>${problemList(problems)}</li>`,
  );
  return items.length > 0
    ? html`<details class="host dropped" open><summary><h2>Errors outside any host</h2></summary><ul>${items}</ul></details>`
    : undefined;
}

function pager(query: URLSearchParams, page: number, pages: number): Html {
  const link = (to: number, label: string): Html | false => {
    const target = new URLSearchParams(query);
    target.set("page", String(to));
    return to >= 1 && to <= pages && html`<a href="?${target.toString()}">${label}</a>`;
  };
  return html`<nav>${link(page - 1, "Previous")} Page ${page} of ${pages} ${link(page + 1, "Next")}</nav>`;
}
