-- A peer for WebGPU devices: npm install esbuild @luma.gl/core @luma.gl/webgpu @luma.gl/gpgpu
return {
  summary = "luma.gl: GPUSort",
  atomics = "none",
  ordered = true,
  script = "peer.js",
  tunables = {
    algorithm = { "auto", "radix", "bitonic" },
  },
}
