-- A peer: peers/cub does the work. docs/peers.md describes the tunables.
return {
  summary = "NVIDIA CUB: DeviceSelect over the features' indices",
  atomics = "none",
  ordered = true,
  program = "tilesweep-cub",
  tunables = {
    formulation = { "flags", "flag-bits", "flag-iterator", "if", "if-transform" },
    launch = { "graph", "graph-events", "stream" },
  },
}
