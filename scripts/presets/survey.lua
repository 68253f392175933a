-- What `tilesweep survey` measures: binning, filtering and sorting, in under a minute on a GPU
--
-- With --data, every row is of that data. A CPU driver gets smaller inputs and fewer points on each
-- curve. An entry without methods takes them all, the user's own too.
local gpu = not device.cpu

local function either(on_gpu, on_cpu)
  return gpu and on_gpu or on_cpu
end

local N = either("4M", "128K")
local SMALLER = { "256K", "1M" }
local MAIN = #data > 0 and data or { "uniform" }
local OTHERS = #data > 0 and {} or either({ "clustered", "cities" }, { "cities" })
local TILES = either({ 1, 16, 64, 256, 1024, 4096, 16384, 65536 }, { 16, 1024, 16384 })
local FEW_TILES = either({ 16, 1024, 65536 }, 1024)
local SURVIVAL = either({ 0.01, 0.1, 0.5, 0.9, 1 }, { 0.01, 0.5, 1 })
local WORKGROUPS = either({ 64, 128, 256, 512, 1024 }, { 64, 256 })

local TEXTBOOK = { bin = "global", filter = "global", sort = "plain" }
local TUNED = {
  bin = { "staged", "split" },
  filter = { "private", "mask" },
  sort = { "radix", gpu and "onesweep" or nil },
}

local entries = {}

local function add(problem, methods, axes, limits)
  local own = { dataset = MAIN, n = N }
  for name, values in pairs(axes) do
    own[name] = values
  end
  entries[#entries + 1] = { problem = problem, methods = methods, axes = own, limits = limits }
end

-- The textbook kernel and the tuned ones, and those again within a browser's limits.
local function contest(problem, axes)
  add(problem, { TEXTBOOK[problem], table.unpack(TUNED[problem]) }, axes)
  add(problem, TUNED[problem], axes, "webgpu")
end

-- Count and scatter, scan compaction and radix sort, by every method, on the same points.
add("bin", nil, { tiles = either(TILES, 1024) })
add("compact", nil, {})
add("filter", nil, { survival = either(SURVIVAL, 0.5) })
add("sort", nil, {})

-- Tile counts and survival ratios, with privatised atomics beside global ones.
contest("bin", { tiles = TILES })
add("bin", { "private" }, { tiles = TILES })
contest("filter", { survival = SURVIVAL })
contest("sort", {})

-- Workgroup sizes.
add("bin", { "global", "private" }, { workgroup = WORKGROUPS })
add("filter", { "global" }, { workgroup = WORKGROUPS })
add("filter", either(TUNED.filter, { "private" }), {
  workgroup = WORKGROUPS,
  survival = either(SURVIVAL, 0.5),
})

-- Skewed and real points, so that the advice does not rest on even ones alone.
for _, dataset in ipairs(OTHERS) do
  contest("bin", { dataset = dataset, tiles = FEW_TILES })
  add("bin", { "private", "radix" }, { dataset = dataset })
  add("compact", { "scan", "mask" }, { dataset = dataset })
end

if gpu then
  add("bin", TUNED.bin, { workgroup = { 256, 512, 1024 } })
  contest("bin", { n = SMALLER, tiles = FEW_TILES })
  contest("filter", { n = SMALLER })
  contest("sort", { n = SMALLER })
end

return entries
