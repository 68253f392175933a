-- Every experiment behind the report's verdicts and charts, over all problems
--
-- docs/reference/report.md states the rules that the numbers below refer to. A CPU driver gets
-- smaller inputs and fewer points on each curve.
local gpu = not device.cpu

local function either(on_gpu, on_cpu)
  return gpu and on_gpu or on_cpu
end

local N = either("4M", "256K")
local REAL = #data > 0 and data or { "cities" }
local SKEWED = { "clustered", "hotspot", table.unpack(REAL) }
local SIZES = either({ "16K", "256K", "1M", "4M", "16M" }, { "16K", "64K", "256K" })
local TILES = either({ 1, 4, 16, 64, 256, 1024, 4096, 16384, 65536 }, { 1, 16, 1024, 4096, 65536 })
local SURVIVAL = either({ 0.01, 0.1, 0.5, 1 }, { 0.01, 0.5, 1 })
local WORKGROUPS = either({ 32, 64, 128, 256, 512, 1024 }, { 64, 128, 256 })

local entries = {}

-- Generated data is taken at one size unless `axes` names others, and real data whole.
local function add(problem, methods, axes)
  local datasets = axes.dataset or "uniform"
  for _, dataset in ipairs(type(datasets) == "table" and datasets or { datasets }) do
    local generated = dataset == "uniform" or dataset == "clustered" or dataset == "hotspot"
    local own = { n = generated and N or nil }
    for name, values in pairs(axes) do
      own[name] = values
    end
    own.dataset = dataset
    entries[#entries + 1] = { problem = problem, methods = methods, axes = own }
  end
end

-- Rules 1, 2 and 8: the three jobs, and the sorts, on the same points.
local UNIFORM_AND_REAL = { "uniform", table.unpack(REAL) }
add("bin", { "global", "private", "staged", "stable", "radix", "radix32" }, {
  dataset = UNIFORM_AND_REAL,
})
add("compact", { "scan", "mask" }, { dataset = UNIFORM_AND_REAL })
add("compact", { "global", "subgroup", "private" }, {})

-- Rules 3, 5 and 6: the number of tiles.
add("bin", { "global", "private", "staged", "split", "radix" }, { tiles = TILES })
add("bin", { "subgroup", "stable" }, { tiles = either(TILES, 1024) })
add("bin", { "staged" }, { tiles = either({ 16, 256, 1024, 4096 }, { 16, 1024 }), scan = "apart" })
add("bin", { "private" }, { tiles = 16, items = either({ 1, 4, 16, 64 }, { 4, 16 }) })

-- Rules 4 and 12: skew, order and layout.
local CONTENDED = { "global", "staged", "split", gpu and "private" or nil }
add("bin", CONTENDED, { dataset = SKEWED, tiles = { 16, 1024 } })
add("bin", CONTENDED, { dataset = REAL, order = "shuffled", tiles = { 16, 1024 } })
add("bin", CONTENDED, {
  dataset = { "uniform", "clustered", table.unpack(REAL) },
  order = "tiled",
  tiles = { 16, 1024 },
})
add("filter", { "private", "mask" }, { order = "tiled" })
add("filter-records", { "private", "mask" }, {})

-- Rules 7 and 19: the same input, again and again.
local REPEATED = either("1M", "64K")
add("bin", { "global", "staged", "stable" }, { n = REPEATED, repeats = 100 })
add("filter", { "global", "scan" }, { n = REPEATED, repeats = 100 })

-- Rules 9, 10, 13 and 16: survival and workgroup size.
add("filter", { "global", "subgroup", "private", "scan", "mask", "two-pass" }, {
  survival = SURVIVAL,
})
add("filter", { "global", "private" }, { survival = SURVIVAL, workgroup = WORKGROUPS })

-- Rule 11: skipping whole tiles. The `bin` rows above give the cost of binning first.
add("cull", { "global", "private", "balanced", "flat" }, {
  dataset = { "uniform", "clustered" },
  survival = either(SURVIVAL, { 0.01, 0.5 }),
})

-- Rule 14: a box test before the exact one.
add("filter-polygon", { "exact", "two-stage", "cells" }, {
  vertices = either({ 8, 64, 256 }, { 8, 64 }),
  survival = either({ 0.01, 0.1, 0.5 }, { 0.01, 0.5 }),
})

-- Rule 15: transfers.
add("upload", { "copy" }, { n = either({ "16K", "256K", "1M", "4M" }, SIZES) })
add("append", { "copy" }, { chunk = { "4K", "64K", "256K", gpu and "1M" or nil } })
entries[#entries + 1] = { problem = "read-count", axes = { n = N } }
entries[#entries + 1] = { problem = "read-survivors", axes = { n = N, survival = SURVIVAL } }

-- Rule 17: a plain C loop, at the rule's own size on any device.
add("bin", { "cpu" }, { n = either({ "16K", "256K", "1M", "4M" }, { N, "4M" }) })
add("bin", { "cpu" }, { tiles = 16 })
add("filter", { "cpu" }, { n = either({ "16K", "256K", "1M", "4M" }, { N, "4M" }) })
add("frame", { "global", "private", "staged" }, {})

-- Rule 18: boxes.
add("bin-boxes", { "global", "private", "anchored", "regions" }, { box = { 0.1, 0.5, 1 } })

-- The rest feeds charts alone: sizes, heat maps, WGSL, and the problems that no rule needs.
add("bin", CONTENDED, { n = SIZES })
local HEAT_MAPS = either({ 16, 1024, 4096, "240x135", "3840x2160" }, { 16, 4096, 65536 })
add("density", { "global", "private", "adaptive" }, { tiles = HEAT_MAPS })
local SPLATS = either({ "256K", "1M", "6M" }, { "16K", "64K" })
add("splat", { "entries", "depth-first" }, { tiles = "120x68", n = SPLATS })
add("filter", { "private", "mask", "lookback", gpu and "global" or nil }, { n = SIZES })
add("sort", { "plain", "radix", "onesweep", "buckets" }, { n = either({ "256K", "4M", "16M" }, N) })
add("bin", { "private" }, {
  workgroup = either({ 64, 128, 256, 512, 1024 }, { 128, 256 }),
  items = either({ 4, 8, 16, 32 }, { 4, 16 }),
})
add("filter", { "private" }, {
  workgroup = WORKGROUPS,
  items = either({ 1, 2, 4, 8 }, { 1, 4 }),
})
add("bin", { "wgsl-global" }, {})
add("filter", { "wgsl-global" }, {})
add("cull", { "wgsl-global" }, {})
add("filter-paged", { "private", "mask" }, {})

if gpu then
  add("bin", { "staged" }, { workgroup = { 128, 256, 512, 1024 }, items = { 8, 16, 24, 32 } })
  add("bin", { "global", "staged", "split", "radix" }, { dataset = SKEWED, tiles = 65536 })
  add("bin", { "stable", "radix32" }, { n = SIZES })

  -- CUB gets every formulation, so that its best stands against ours.
  add("bin", { "cub" }, { tiles = { 16, 1024, 65536 }, formulation = "all" })
  add("filter", { "cub" }, { formulation = "all" })
  add("sort", { "cub" }, {})

  -- The other kinds of key and value.
  local sorts = { "radix", "onesweep", "buckets", "cub" }
  add("sort", sorts, { key_type = "f32", values = "index" })
  add("sort", sorts, { key_bits = { 8, 16 } })
  add("sort", sorts, { values = "none" })
end

return entries
