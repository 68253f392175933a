-- The tuned methods beside CUB at 4M and 64M, and on skewed data (build the peer with `make cub`)
local entries = {}

local function add(problem, methods, axes, limits)
  axes.dataset = axes.dataset or "uniform"
  entries[#entries + 1] = { problem = problem, methods = methods, axes = axes, limits = limits }
end

local SIZES = { "4M", "64M" }
local TUNED_FILTERS = { "private", "mask", "lookback" }
local TILES = { 16, 1024, 4096, 65536 }

add("bin", { "staged" }, { n = SIZES, tiles = { 16, 1024, 4096 } })
add("bin", { "split" }, { n = SIZES, tiles = TILES })
add("bin", { "radix" }, { n = SIZES, tiles = { 1024, 4096 } })
add("bin", { "staged" }, { n = "4M" }, "webgpu")
add("filter", TUNED_FILTERS, { n = SIZES })
add("filter", TUNED_FILTERS, { n = "4M", survival = { 0.01, 0.1, 0.9, 1 } })
add("sort", { "radix", "onesweep" }, { n = SIZES })
add("cull", { "balanced" }, { n = "64M", dataset = { "uniform", "hotspot" } })

-- CUB in each formulation that has been its fastest. `packed` declines where it does not fit.
local BINS = { "pairs", "kept-indices", "packed" }
local FILTERS = { "flag-bits", "if-transform", "flags" }
add("bin", { "cub" }, { n = SIZES, tiles = TILES, formulation = BINS })
add("filter", { "cub" }, { n = SIZES, formulation = FILTERS })
add("filter", { "cub" }, { n = "4M", survival = { 0.01, 0.1, 0.9, 1 }, formulation = FILTERS })
add("sort", { "cub" }, { n = SIZES })

-- Skewed data, and 2M features of each --data set beside as many uniform ones.
local SKEWED = { bin = { "staged", "split", "radix" }, filter = TUNED_FILTERS }
for _, problem in ipairs({ "bin", "filter" }) do
  add(problem, SKEWED[problem], { n = "4M", dataset = { "clustered", "hotspot" } })
  add(problem, SKEWED[problem], { n = "4M", order = "tiled" })
  if #data > 0 then
    local datasets = { "uniform", table.unpack(data) }
    add(problem, SKEWED[problem], { n = "2M", dataset = datasets, order = { "given", "shuffled" } })
  end
end
add("sort", { "radix", "onesweep" }, { n = "4M", dataset = { "clustered", "hotspot" } })
return entries
