-- A peer for WebGPU devices: npm install esbuild playcanvas
return {
  summary = "PlayCanvas: ComputeRadixSort",
  atomics = "none",
  ordered = true,
  handles = { "values" },
  script = "peer.js",
  tunables = {
    kind = { "auto", "onesweep", "portable" }, -- auto is onesweep wherever PlayCanvas trusts it
  },
}
