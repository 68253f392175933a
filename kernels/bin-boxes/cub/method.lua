-- A peer: peers/cub does the work. Its formulations:
--
--   pairs   Expand the boxes into entries with the narrowest keys; then as bin/cub
--   packed  The same, with tile and index in one word
--
-- Expanding reads the boxes once, with CUB's decoupled look-back, and shares out the entries of
-- large boxes. CUB's sort needs its count on the host. It is given `capacity`, which is the count
-- or barely more, so it pays for no read-back, as an engine would.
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
