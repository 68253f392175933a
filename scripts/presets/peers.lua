-- The tuned methods beside CUB, on generated data and each --data set (build it with `make cub`)
local entries = {}

local function add(problem, methods, axes, limits)
  local own = { n = "4M", dataset = "uniform" }
  for name, values in pairs(axes) do
    own[name] = values
  end
  entries[#entries + 1] = { problem = problem, methods = methods, axes = own, limits = limits }
end

-- CUB runs in each formulation that can be its fastest there.
local function race(problem, methods, formulations, axes)
  add(problem, methods, axes)
  add(problem, { "cub" }, axes)
  entries[#entries].axes.formulation = formulations
end

local CLUSTERED = { "clustered", table.unpack(data) }
local SKEWED = { "hotspot", table.unpack(CLUSTERED) }

local KEPT, KEPT_OR_PACKED = "kept-indices", { "kept-indices", "packed" }
race("bin", { "staged", "stable" }, KEPT_OR_PACKED, { tiles = { 16, 1024 } })
race("bin", { "staged", "stable" }, KEPT_OR_PACKED, { dataset = CLUSTERED })
race("bin", { "staged", "stable" }, KEPT, { n = "64M" })
race("bin", { "staged", "split", "radix" }, KEPT, { tiles = 4096 })
race("bin", { "split", "radix" }, KEPT, { tiles = { 65536, "1920x1080" } })
add("bin", { "radix" }, {})
add("bin", { "staged" }, {}, "webgpu")
add("bin", { "split" }, { tiles = "120x68" }, "webgpu")

race("bin-boxes", { "anchored", "regions" }, "all", { box = { 0.5, 2 } })
local DEPTH_FIRST = { "depth-first", "saved-footprints" }
race("splat", { "depth-first" }, "all", { n = "1M", tiles = "120x68" })
race("splat", { "depth-first" }, DEPTH_FIRST, { n = "6M", tiles = "120x68" })

local FILTERS = { "private", "mask" }
race("filter", { "lookback", table.unpack(FILTERS) }, { "flag-bits", "if-transform" }, {})
race("filter", FILTERS, "if-transform", { n = "64M" })

local SORTS = { "buckets" }
race("sort", { "lists" }, "pairs", { n = { "1K", "16K" } })
race("sort", { "lists", "buckets" }, "pairs", { n = "100K" })
race("sort", SORTS, "pairs", { n = { "1M", "4M", "13M", "30M" } })
race("sort", { "onesweep" }, "pairs", { n = "64M" })
race("sort", SORTS, "pairs", { n = { "4M", "13M" }, dataset = CLUSTERED })
race("sort", SORTS, "pairs", { keys = { "equal", "sorted", "reversed", "awkward" } })
race("sort", { "onesweep" }, "pairs", { key_bits = 16 })
race("sort", SORTS, "pairs", { values = "none" })
race("sort", SORTS, KEPT, { key_type = "f32", values = "index" })

local HEAT, HISTOGRAMS = { "adaptive" }, { "histogram", "histogram-keys" }
race("density", HEAT, HISTOGRAMS, { tiles = { 16, 256 } })
race("density", HEAT, "all", { tiles = 4096 })
race("density", HEAT, HISTOGRAMS, { tiles = 4096, dataset = SKEWED })
race("density", HEAT, "sort", { tiles = { "256x256", "3840x2160" } })
race("density", HEAT, "all", { tiles = "256x256", dataset = SKEWED })
race("density", HEAT, "sort", { tiles = "3840x2160", dataset = CLUSTERED })
race("density", HEAT, "sort", { tiles = 4096, weights = "u32" })

-- Few features, and a grid that is no power of two.
race("bin", { "staged", "stable" }, KEPT_OR_PACKED, { n = { "1K", "100K" }, tiles = "37x27" })
race("bin-boxes", { "anchored", "regions" }, "all", { n = "100K", box = 2 })
race("filter", FILTERS, { "flag-bits", "if-transform" }, { n = "100K" })
race("density", HEAT, HISTOGRAMS, { n = "100K", tiles = "37x27" })

-- These have no peer, and stand against the streaming pass.
add("frame", { "staged" }, { n = { "100K", "4M" } })
add("filter-polygon", { "cells" }, { vertices = { 64, 4096 } })
return entries
