-- A peer: peers/cub does the work. Its formulations:
--
--   depth-first       SortPairs of the depths with kept indices; expand the boxes in that order, as
--                     bin-boxes/cub does; then as bin/cub
--   saved-footprints  The same, but each box's tiles are first saved in 4 bytes, so that the
--                     scattered reads stay in the cache. Up to 256x256 tiles
--   one-sort          Expand into 64-bit keys of tile and depth; SortPairs on the bits in use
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
