-- Over a thousand configurations at the default size: the main methods, workloads and tunables
local WORKGROUPS = { 32, 64, 128, 256, 512, 1024 }
local LARGE = { 256, 512, 1024 }
local DATASETS = { "uniform", "clustered", table.unpack(data) }

local entries = {}

-- Each of `tunings` is { methods, workgroups, items }. The methods run at their own defaults too.
local function add(problem, workload, tunings)
  for _, tuning in ipairs(tunings) do
    local axes = { workgroup = tuning[2], items = tuning[3] }
    for name, values in pairs(workload) do
      axes[name] = values
    end
    entries[#entries + 1] = { problem = problem, methods = tuning[1], axes = axes }
    entries[#entries + 1] = { problem = problem, methods = tuning[1], axes = workload }
  end
end

add("bin", { tiles = { 16, 256, 1024, 4096 }, dataset = DATASETS }, {
  { { "private" }, WORKGROUPS, { 4, 16 } },
  { { "staged" }, LARGE, { 8, 16, 32 } },
})
add("bin", { tiles = { 16, 256, 1024, 4096, 65536 }, dataset = DATASETS }, {
  { { "global", "subgroup" }, WORKGROUPS },
  { { "split" }, { 256, 512 }, { 8, 16 } },
  { { "radix" }, { 128, 256, 512 }, { 8, 12, 16 } },
  { { "stable", "radix32" } },
})
add("bin-boxes", { box = { 0.25, 1 } }, {
  { { "global", "private" }, WORKGROUPS },
  { { "anchored", "regions" } },
})
add("filter", { survival = { 0.01, 0.1, 0.25, 0.5, 0.9, 1 } }, {
  { { "global", "subgroup", "scan" }, WORKGROUPS },
  { { "private", "mask" }, WORKGROUPS, { 2, 4, 8 } },
  { { "lookback" } },
})
add("compact", { survival = { 0.1, 0.5, 0.9 } }, {
  { { "global", "scan" }, WORKGROUPS },
  { { "private", "mask" }, WORKGROUPS, { 4, 8 } },
})
add("cull", { survival = { 0.1, 0.5 }, dataset = DATASETS }, {
  { { "global", "private" }, WORKGROUPS },
  { { "balanced" }, WORKGROUPS, { 2, 4, 8 } },
})
add("sort", {}, {
  { { "plain" }, WORKGROUPS },
  { { "radix" }, { 256, 384, 512 }, { 8, 10, 14, 20 } },
  { { "onesweep" }, { 256, 512 }, { 8, 12, 16 } },
  { { "buckets" }, { 256, 512 }, { 7, 11 } },
})
return entries
