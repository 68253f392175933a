-- A peer for WebGPU devices: npm install esbuild @luma.gl/core @luma.gl/webgpu @luma.gl/gpgpu
return {
  summary = "luma.gl: GPUGridIndex",
  atomics = "global",
  script = "peer.js",
}
