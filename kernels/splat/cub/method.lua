-- A peer: peers/cub does the work. docs/peers.md describes the tunables.
return {
  summary = "NVIDIA CUB: sort by depth and then by tile, or by both at once",
  atomics = "none",
  ordered = true,
  program = "tilesweep-cub",
  tunables = {
    formulation = { "depth-first", "saved-footprints", "one-sort" },
    search = { "wide", "binary", "nested" },
    launch = { "graph", "graph-events", "stream" },
  },
}
