-- A peer: peers/cub does the work. docs/peers.md describes the tunables.
return {
  summary = "NVIDIA CUB: DeviceRadixSort",
  atomics = "none",
  ordered = true,
  handles = { "key_type", "key_bits", "values" },
  program = "tilesweep-cub",
  tunables = {
    formulation = { "pairs", "kept-indices" },
    launch = { "graph", "graph-events", "stream" },
  },
}
