-- What `tilesweep survey` measures: binning, filtering and sorting, in under a minute on a GPU
--
-- With --data, every row is of that data. A CPU driver gets smaller inputs, fewer points on each
-- curve, and a hot cache, since evicting it would take longer than the kernels. With --kernels,
-- `survey` sets `own_methods` to their names by problem.
-- luacheck: read globals own_methods
local gpu = not device.cpu

local function either(on_gpu, on_cpu)
  return gpu and on_gpu or on_cpu
end

local N = either("4M", "64K")
local SORTED = { n = either(N, "16K") }
local SMALLER = { "256K", "1M" }
local MAIN = #data > 0 and data or { "uniform" }
local TILES = either({ 1, 16, 64, 256, 1024, 4096, 16384, 65536 }, { 16, 1024, 16384 })
local FEW_TILES = { 16, 1024, 65536 }
local SURVIVAL = either({ 0.01, 0.1, 0.5, 0.9, 1 }, { 0.01, 0.5, 1 })
local WORKGROUPS = either({ 64, 128, 256, 512, 1024 }, { 64, 256 })

local TEXTBOOK = { bin = "global", filter = "global", sort = "plain" }
local TUNED = {
  bin = { "staged", "split" },
  filter = { "private", gpu and "mask" or nil },
  sort = { "radix", gpu and "buckets" or nil },
}

local entries = {}

local function add(problem, methods, axes, limits)
  -- The sample is small, and is taken whole.
  local own = { dataset = MAIN, n = axes.dataset ~= "cities" and N or nil }
  own.cache = either("cold", "hot")
  for name, values in pairs(axes) do
    own[name] = values
  end
  entries[#entries + 1] = { problem = problem, methods = methods, axes = own, limits = limits }
end

-- The textbook kernel, the tuned ones and the user's, and the last two within a browser's limits.
local function contest(problem, axes)
  add(problem, { TEXTBOOK[problem] }, axes)
  for _, methods in ipairs({ TUNED[problem], (own_methods or {})[problem] }) do
    add(problem, methods, axes)
    add(problem, methods, axes, "webgpu")
  end
end

-- Count and scatter, scan compaction and radix sort, by every method, on the same points.
add("bin", nil, { tiles = either(TILES, 1024) })
add("compact", nil, {})
add("filter", nil, { survival = either(SURVIVAL, 0.5) })
add("sort", nil, SORTED)

-- Tile counts and survival ratios, with privatised atomics beside global ones.
contest("bin", { tiles = TILES })
add("bin", { "private" }, { tiles = TILES })
contest("filter", { survival = SURVIVAL })
contest("sort", SORTED)

-- Workgroup sizes.
add("bin", { "global", "private" }, { workgroup = WORKGROUPS })
add("filter", { "global" }, { workgroup = WORKGROUPS })
add("filter", TUNED.filter, { workgroup = WORKGROUPS, survival = either(SURVIVAL, 0.5) })

-- Skewed and real points, so that the advice does not rest on even ones alone.
if #data == 0 then
  add("bin", { "global", "private", "staged", "radix" }, { dataset = "cities" })
  add("compact", { "scan", "mask" }, { dataset = "cities" })
  for _, dataset in ipairs(either({ "clustered", "cities" }, {})) do
    contest("bin", { dataset = dataset, tiles = FEW_TILES })
  end
end

if gpu then
  add("bin", TUNED.bin, { workgroup = { 256, 512, 1024 } })
  contest("bin", { n = SMALLER, tiles = FEW_TILES })
  contest("filter", { n = SMALLER })
  contest("sort", { n = SMALLER })
end

return entries
