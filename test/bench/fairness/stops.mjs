/* Loaded into the controller. On SIGUSR2 it prints the longest stop of the event loop since the last, by the clock and in CPU time. */
import { openSync, readSync } from "node:fs";

const [schedstat, buffer] = [openSync("/proc/thread-self/schedstat"), Buffer.alloc(64)];
const cpu = () =>
  Number.parseInt(buffer.toString("latin1", 0, readSync(schedstat, buffer, 0, 64, 0)), 10) / 1e6;

let [last, longest] = [undefined, [0, 0]];
setInterval(() => {
  const now = [performance.now(), cpu()];
  if (last) longest = longest.map((time, index) => Math.max(time, now[index] - last[index]));
  last = now;
}, 5).unref();

let reports = 0;
process.on("SIGUSR2", () => {
  console.log(`longest stop ${++reports}: ${longest.join(" ")} ms`);
  longest = [0, 0];
});
