-- A peer: peers/cub does the work. docs/peers.md describes the tunables.
return {
  summary = "NVIDIA CUB: list the entries, sort them on the tile's bits, and search for the table",
  atomics = "none",
  ordered = true,
  program = "tilesweep-cub",
  tunables = {
    formulation = { "pairs", "packed" },
    search = { "wide", "binary", "nested" },
    launch = { "graph", "graph-events", "stream" },
  },
}
