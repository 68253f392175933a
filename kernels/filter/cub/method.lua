-- A peer: peers/cub does the work. Its formulations:
--
--   flags          Write a byte for each feature; Flagged over a counting iterator
--   flag-bits      The same, with a bit for each feature
--   flag-iterator  Flagged, over a transform iterator that tests each feature
--   if             If, over a counting iterator
--   if-transform   If, over a transform iterator that yields the index or a mark for rejection.
--                  Unlike the two above, it reads the boxes coalesced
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
