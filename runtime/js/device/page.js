// The executor in a browser. It works only while its tab is in view, since browsers throttle the
// others, and connects again whenever it has lost the bridge.
import { showDevice, showNews, showState } from "./display.js";
import { Executor } from "./executor.js";

// Why the bridge closes the socket: scripts/tilesweep/browser/server.py.
const [FINISHED, TAKEN, AGAIN] = [4000, 4001, 4002];
const RETRY_MS = 2000;

/** Such as "Firefox 141.0 on Windows". Chrome gives its full version only on request. */
async function browserName() {
  const { userAgent, userAgentData } = /** @type {Navigator & { userAgentData?: any }} */ (
    navigator
  );
  const hints = await userAgentData?.getHighEntropyValues(["fullVersionList"]);
  /** @type {{ brand: string, version: string }[]} */
  const brands = hints?.fullVersionList ?? [];
  const known = brands.find(({ brand }) => !/^(Not|Chromium)|Brand/.test(brand.trim()));
  const { brand, version } = known ?? brands.find((each) => each.brand === "Chromium") ?? {};
  const [, product, release] =
    /(Firefox|Chrome|CriOS|FxiOS|Version)\/([\d.]+)/.exec(userAgent) ?? [];
  const name = brand ?? (product === "Version" ? "Safari" : (product ?? "A browser"));
  const system = ["Android", "iPhone", "iPad", "Windows", "Mac", "CrOS", "Linux"].find((word) =>
    userAgent.includes(word),
  );
  return [name, version ?? release, system && `on ${system}`].filter(Boolean).join(" ");
}

/** Addresses by code, as a page never frees a module. @type {Map<string, string>} */
const modules = new Map();

/** @type {import("./executor.js").Host} */
const host = {
  gpu: navigator.gpu,
  name: await browserName(),
  mobile: /Mobi|Android|iPad/.test(navigator.userAgent),
  load(code) {
    const url =
      modules.get(code) ?? URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    modules.set(code, url);
    return import(url);
  },
};

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const visibilityChange = () =>
  new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));

/**
 * Serves one connection.
 * @returns {Promise<number>} why it has ended
 */
async function connect() {
  const socket = new WebSocket(new URL("socket", location.href).href.replace("http", "ws"));
  const executor = new Executor(host);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    showState("Measuring. Keep this tab in front, and the screen on.");
    navigator.wakeLock?.request().catch(() => {}); // refused on a low battery
  };
  socket.onmessage = async ({ data }) => {
    if (typeof data === "string") return showNews(JSON.parse(data));
    const reply = await executor.answer(new Uint8Array(data));
    if (socket.readyState === WebSocket.OPEN) socket.send(reply);
  };
  const closed = new Promise((resolve) => (socket.onclose = ({ code }) => resolve(code)));
  const code = await Promise.race([closed, visibilityChange().then(() => AGAIN)]);
  socket.close();
  executor.close();
  return code;
}

showDevice(host.name);
for (let code; code !== FINISHED;) {
  while (document.hidden) {
    showState("Paused while this tab is hidden.");
    await visibilityChange();
  }
  code = await connect();
  if (code === FINISHED || code === AGAIN) continue;
  showState(
    code === TAKEN
      ? "Another tab or browser is measuring. This one waits until that is closed."
      : "No connection to tilesweep. Trying again; a new command has a new address.",
  );
  await sleep(RETRY_MS);
}
showState(host.gpu ? "Finished. The terminal has the results." : "This browser has no WebGPU.");
