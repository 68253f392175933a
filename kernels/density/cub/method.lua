-- A peer: peers/cub does the work. Its formulations:
--
--   sort            Write the narrowest keys; SortKeys on the tile's bits; search as bin/cub does.
--                   With weights, SortPairs and InclusiveSum
--   histogram       HistogramEven over an iterator that finds each point's tile. It takes no
--                   weights, and past 256 tiles each block has its own counts in global memory
--   histogram-keys  The same over keys that are written first, for whose types CUB has tunings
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
