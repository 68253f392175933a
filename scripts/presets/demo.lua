-- A first look: what binning, compaction and sorting cost, on real and generated points
local gpu = not device.cpu
local N = gpu and "4M" or "256K"
local REAL = #data > 0 and data or { "cities" }
local TILES = gpu and { 16, 64, 256, 1024, 4096, 16384 } or { 16, 256, 1024, 4096 }
local SURVIVAL = gpu and { 0.01, 0.1, 0.25, 0.5, 0.75, 1 } or { 0.01, 0.5, 1 }
local WORKGROUPS = gpu and { 32, 64, 128, 256, 512, 1024 } or { 64, 128, 256 }

local entries = {}

-- Real data is taken whole, and generated data at one size.
local function add(problem, methods, axes)
  if not axes.dataset then
    axes.dataset, axes.n = "uniform", N
  end
  entries[#entries + 1] = { problem = problem, methods = methods, axes = axes }
end

-- The three jobs on the same points.
for _, dataset in ipairs({ false, REAL }) do
  add("bin", { "global", "private", "staged", "radix", "radix32" }, { dataset = dataset })
  add("compact", { "scan", "mask" }, { dataset = dataset })
end

add("bin", { "global", "private", "staged" }, { tiles = TILES })
add("filter", { "global", "private", "scan" }, { survival = SURVIVAL })
add("filter", { "global", "private" }, { workgroup = WORKGROUPS })

return entries
