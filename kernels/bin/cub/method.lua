-- A peer: peers/cub does the work. Its formulations:
--
--   pairs         Write indices and the narrowest keys that hold a tile; SortPairs on the tile's
--                 bits; search for the table
--   kept-indices  As pairs, but the indices are written once, outside the timed span. They count as
--                 scratch and are not poisoned
--   packed        Write tile and index in one word, if they fit; SortKeys; search; strip the tiles
--
-- `search` finds each tile's start in the sorted keys. binary is one search for each tile. nested
-- first finds the keys of a thousand tiles, and searches within those. wide probes with up to 32
-- lanes at once, and is nested past 65,536 tiles.
return {
  summary = "NVIDIA CUB: a radix sort on the tile's bits, then a search for the table",
  atomics = "none",
  ordered = true,
  program = "tilesweep-cub",
  tunables = {
    formulation = { "pairs", "kept-indices", "packed" },
    search = { "wide", "binary", "nested" },
    launch = { "graph", "graph-events", "stream" },
  },
}
