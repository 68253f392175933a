-- A peer: peers/cub does the work. Its formulations:
--
--   pairs         SortPairs or SortKeys, on the bits that are compared. For values=index the
--                 indices are written first
--   kept-indices  For values=index: they are written once, outside the timed span
--
-- CUB's float keys take -0 for +0, so it is given a float type without that step.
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
