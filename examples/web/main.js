// Each frame: cull the points to the viewport, bin those that are left, and draw them by indirect
// draw. The lines that concern tilesweep are marked.

import { create } from "./generated/frame.js"; // tilesweep
import { createCamera } from "./camera.js";
import { createLayers } from "./layers.js";
import { createMeter } from "./meter.js";

const element = (/** @type {string} */ name) =>
  /** @type {HTMLElement} */ (document.querySelector(name));
const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));

const adapter = await navigator.gpu?.requestAdapter();
if (!adapter) throw new Error("no WebGPU here; serve this page from localhost or over HTTPS");
const device = await adapter.requestDevice({
  requiredFeatures: adapter.features.has("timestamp-query") ? ["timestamp-query"] : [],
});
device.addEventListener("uncapturederror", (event) => {
  element("#credit").textContent = /** @type {GPUUncapturedErrorEvent} */ (event).error.message;
});

const dataset = await (await fetch("generated/dataset.json")).json();
const positions = new Float32Array(await (await fetch("generated/points.f32")).arrayBuffer());
const n = positions.length / 2;
element("#credit").textContent = [dataset.credit, dataset.licence].filter(Boolean).join(" · ");

const kernel = await create(device, { maxN: n }); // tilesweep
const names = /** @type {(keyof typeof kernel.sizes)[]} */ (Object.keys(kernel.sizes)); // tilesweep
const named = names.map((name) => [name, kernel.createBuffer(name)]); // tilesweep
const buffers = Object.fromEntries(named);
const frame = kernel.bind(buffers); // tilesweep
device.queue.writeBuffer(buffers.points, 0, positions);
device.queue.writeBuffer(buffers.attrs, 0, new Uint32Array(n).fill(1));

const camera = createCamera(canvas, positions, kernel.maxTiles); // tilesweep
const layers = createLayers(device, canvas, buffers);
const meter = createMeter(device, buffers.total, ({ visible, microseconds }) => {
  const time = microseconds === undefined ? "no timer here" : `${microseconds.toFixed(0)} µs`;
  element("#status").textContent =
    `${visible.toLocaleString("en")} of ${n.toLocaleString("en")} points in view\n` +
    `GPU time to cull and bin: ${time}`;
});

function draw() {
  const view = camera.view();
  const encoder = device.createCommandEncoder();
  frame.write({ ...view, class_mask: 1, n }); // tilesweep
  frame.encode(encoder, meter.timestampWrites); // tilesweep
  layers.draw(encoder, view);
  meter.submit(encoder);
  requestAnimationFrame(draw);
}
draw();
