import { html } from "./html.ts";

export const STYLE = html`
:root { color-scheme: light dark; --line: #8886; font: 15px/1.5 system-ui, sans-serif; }
body { max-width: 72rem; margin: 1.5rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.4rem; }
h2 { display: inline; font-size: 1.05rem; }
p { margin: .2rem 0; }
small { opacity: .75; }
form { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center; margin: .75rem 0; }
input, textarea, button { font: inherit; padding: .25rem .6rem; }
.wide { flex: 1 1 16rem; }
.serving { --tint: #1a9850; }
.degraded, .warning { --tint: #d99100; }
.held, .error { --tint: #d73027; }
.dropped, .access-control, .route-policy { --tint: #888; }
.host, .answer { margin: .75rem 0; padding: .5rem 1rem; border: 1px solid var(--line); border-left: 5px solid var(--tint); border-radius: 6px; }
.score { float: right; font-weight: 600; }
.node { display: inline-block; padding: 0 .5rem; border: 1px solid var(--tint); border-radius: 5px; background: color-mix(in srgb, var(--tint) 16%, transparent); }
.node b { font-weight: 500; }
.backend { border-radius: 1rem; }
.error, .warning, .access-control, .route-policy { margin-left: .75rem; padding-left: .5rem; border-left: 3px solid var(--tint); font-size: .9rem; }
ul { margin: 0 0 0 .75rem; padding: 0; list-style: none; }
li { position: relative; padding: .3rem 0 0 1.25rem; border-left: 1px solid var(--line); }
li::before { content: ""; position: absolute; top: 0; left: -1px; width: 1.1rem; height: 1.1rem; border: solid var(--line); border-width: 0 0 1px 1px; }
li:last-child { border-color: transparent; }
dl { display: grid; grid-template-columns: 7rem 1fr; margin: 0; }
dt { font-weight: 600; }
dd { grid-column: 2; margin: 0; }
`;
