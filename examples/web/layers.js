// Draws each tile's count as a colour, and over that the binned points. The host knows neither.

const DOT_PIXELS = 1.5;
const SHADER = /* wgsl */ `
struct View { viewport: vec4f, origin: vec2f, inv_size: vec2f, dims: vec2f, dot: vec2f }
struct Vertex { @builtin(position) position: vec4f, @location(0) color: vec4f }

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> points: array<vec2f>;
@group(0) @binding(2) var<storage> binned: array<u32>;
@group(0) @binding(3) var<storage> counts: array<u32>;

fn corner(vertex: u32) -> vec2f {
  return vec2f(vec2u(vertex & 1, vertex >> 1));
}

fn on_screen(point: vec2f) -> vec2f {
  return 2 * (point - view.viewport.xy) / (view.viewport.zw - view.viewport.xy) - 1;
}

@vertex fn density(@builtin(vertex_index) vertex: u32, @builtin(instance_index) tile: u32) -> Vertex {
  let columns = u32(view.dims.x);
  let cell = vec2f(vec2u(tile % columns, tile / columns)) + corner(vertex);
  let heat = saturate(log2(1 + f32(counts[tile])) / 9);
  let color = mix(vec3f(0.1, 0.3, 0.9), vec3f(1, 0.35, 0.1), heat);
  return Vertex(vec4f(on_screen(view.origin + cell / view.inv_size), 0, 1), vec4f(color, sqrt(heat)));
}

@vertex fn dots(@builtin(vertex_index) vertex: u32, @builtin(instance_index) slot: u32) -> Vertex {
  let position = on_screen(points[binned[slot]]) + (corner(vertex) - 0.5) * view.dot;
  return Vertex(vec4f(position, 0, 1), vec4f(1, 1, 1, 0.6));
}

@fragment fn paint(in: Vertex) -> @location(0) vec4f {
  return in.color;
}`;

/**
 * @param {GPUDevice} device
 * @param {HTMLCanvasElement} canvas
 * @param {Record<string, GPUBuffer>} buffers
 */
export function createLayers(device, canvas, { points, binned, counts, total }) {
  const context = /** @type {GPUCanvasContext} */ (canvas.getContext("webgpu"));
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format });

  const { UNIFORM, INDIRECT, COPY_DST } = GPUBufferUsage;
  const uniforms = device.createBuffer({ size: 48, usage: UNIFORM | COPY_DST });
  const dotDraw = device.createBuffer({ size: 16, usage: INDIRECT | COPY_DST });
  device.queue.writeBuffer(dotDraw, 0, new Uint32Array([4, 0, 0, 0]));

  const module = device.createShaderModule({ code: SHADER });
  /** @type {GPUBlendState} */
  const blend = { color: { srcFactor: "src-alpha", dstFactor: "one-minus-src-alpha" }, alpha: {} };
  /** @type {(entryPoint: string, bound: Record<number, GPUBuffer>) => (pass: GPURenderPassEncoder) => void} */
  const layer = (entryPoint, bound) => {
    const pipeline = device.createRenderPipeline({
      layout: "auto",
      vertex: { module, entryPoint },
      fragment: { module, targets: [{ format, blend }] },
      primitive: { topology: "triangle-strip" },
    });
    const entries = Object.entries(bound).map(([binding, buffer]) => ({
      binding: Number(binding),
      resource: { buffer },
    }));
    const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    return (pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
    };
  };
  const useDensity = layer("density", { 0: uniforms, 3: counts });
  const useDots = layer("dots", { 0: uniforms, 1: points, 2: binned });

  return {
    /** @type {(encoder: GPUCommandEncoder, view: import("./camera.js").View) => void} */
    draw(encoder, { viewport, origin, inv_size, dims }) {
      const size = [canvas.clientWidth, canvas.clientHeight];
      const [width, height] = size.map((side) => Math.max(Math.round(side * devicePixelRatio), 1));
      if (canvas.width !== width || canvas.height !== height)
        Object.assign(canvas, { width, height });
      const dot = size.map((side) => (2 * DOT_PIXELS) / side);
      const values = new Float32Array([...viewport, ...origin, ...inv_size, ...dims, ...dot]);
      device.queue.writeBuffer(uniforms, 0, values);
      encoder.copyBufferToBuffer(total, 0, dotDraw, 4, 4); // its instance count

      const view = context.getCurrentTexture().createView();
      const clearValue = [0.043, 0.063, 0.125, 1];
      const pass = encoder.beginRenderPass({
        colorAttachments: [{ view, clearValue, loadOp: "clear", storeOp: "store" }],
      });
      useDensity(pass);
      pass.draw(4, dims[0] * dims[1]);
      useDots(pass);
      pass.drawIndirect(dotDraw, 0);
      pass.end();
    },
  };
}
