-- A peer: peers/cub does the work. docs/peers.md describes the tunables.
return {
  summary = "NVIDIA CUB: DeviceHistogram, or a radix sort and a search",
  atomics = "workgroup",
  handles = { "weights" },
  program = "tilesweep-cub",
  tunables = {
    formulation = { "sort", "histogram", "histogram-keys" },
    search = { "wide", "binary", "nested" },
    launch = { "graph", "graph-events", "stream" },
  },
}
