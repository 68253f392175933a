-- A peer: peers/cub does the work. docs/peers.md describes the tunables.
return {
  summary = "NVIDIA CUB: DeviceRadixSort::SortPairs",
  atomics = "none",
  ordered = true,
  program = "tilesweep-cub",
  tunables = {
    formulation = { "pairs" },
    launch = { "graph", "graph-events", "stream" },
  },
}
