-- The tuned methods beside luma.gl and PlayCanvas, for --device chromium, dawn or browser
local entries = {}

local function add(problem, methods, axes, limits)
  axes.dataset = axes.dataset or "uniform"
  entries[#entries + 1] = { problem = problem, methods = methods, axes = axes, limits = limits }
end

local SIZES = { "256K", "4M" }
local GRIDS = { "32x32", "120x68" }

-- A peer always has the adapter's own limits. Ours run with those, and with WebGPU's defaults.
for _, limits in ipairs({ "native", "webgpu" }) do
  add("bin", { "staged" }, { n = SIZES, tiles = "32x32" }, limits)
  add("bin", { "split", "radix" }, { n = SIZES, tiles = GRIDS }, limits)
  add("filter", { "private", "mask" }, { n = SIZES }, limits)
  add("sort", { "radix", "buckets" }, { n = SIZES }, limits)
end
add("bin", { "luma" }, { n = SIZES, tiles = GRIDS })
add("sort", { "luma" }, { n = SIZES })
add("sort", { "playcanvas" }, { n = SIZES, kind = { "onesweep", "portable" } })

local CLUSTERED = { n = "4M", dataset = "clustered" }
add("bin", { "staged", "split", "luma" }, CLUSTERED)
add("sort", { "buckets", "luma", "playcanvas" }, CLUSTERED)
return entries
