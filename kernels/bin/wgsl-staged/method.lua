-- bin/staged within WebGPU's 16 KiB of workgroup memory, which has counters for 4096 tiles. Where
-- they leave no room to stage in, the scatter writes straight to memory.
--
-- 1. reset    zero the counts
-- 2. count    read 8 bytes a feature, and save its tile id in 2
-- 3. scan     counts to starts and cursors
-- 4. scatter  read the id, group a block in workgroup memory, and write 4 bytes a feature, in runs
local dispatch = use("dispatch")
local scan = use("wgsl/scan")

local WORKGROUP, WEBGPU_SHARED_BYTES = 256, 16384
local BUNDLE, STRIPE, BUNDLE_BYTES = 8, 256, 16 -- as in bundle.wgsl
local MOST_ITEMS, LONGEST_BLOCK = 64, 32768
local ENOUGH_BLOCKS = 256

local function shared_words(device)
  return math.min(device.max_shared_bytes, WEBGPU_SHARED_BYTES) // 4
end

-- The words that the scatter stages at a time, or nil where there is no room. They also hold a word
-- for each tile on the way.
local function window_size(job, tune, device)
  local scan_words = tune.workgroup + tune.workgroup // 4
  local rows = (shared_words(device) - job.tiles - scan_words - 1) // tune.workgroup
  local least_rows = dispatch.divide_up(job.tiles, tune.workgroup)
  if rows < least_rows then
    return nil
  end
  local windows = dispatch.divide_up(tune.items, rows)
  return math.max(dispatch.divide_up(tune.items, windows), least_rows) * tune.workgroup
end

local function defaults(job, given, device)
  local workgroup = math.min(WORKGROUP, device.max_workgroup)
  local items = math.min(MOST_ITEMS, LONGEST_BLOCK // (given.workgroup or workgroup))
  while items > BUNDLE and (device.cpu or job.n < ENOUGH_BLOCKS * workgroup * items) do
    items = items // 2
  end
  local tune = dispatch.merge({ workgroup = workgroup, items = items }, given)
  tune.writes = window_size(job, tune, device) and "staged" or "direct"
  return tune
end

local function objection(job, tune, device)
  if tune.workgroup % 32 ~= 0 or tune.items % BUNDLE ~= 0 then
    return "needs a multiple of 32 invocations and of 8 items"
  elseif tune.items > MOST_ITEMS or tune.workgroup * tune.items > LONGEST_BLOCK then
    return ("takes at most %d items, and %d in a workgroup"):format(MOST_ITEMS, LONGEST_BLOCK)
  elseif job.tiles > shared_words(device) then
    return ("has counters for %d tiles; wgsl-global takes any number"):format(shared_words(device))
  elseif tune.writes == "staged" and not window_size(job, tune, device) then
    return ("counters for %d tiles leave no workgroup memory to stage in"):format(job.tiles)
  end
  return nil
end

local function add_count(plan, job, tune, device)
  local workgroup = math.min(WORKGROUP, device.max_workgroup)
  local bundles = dispatch.round_up(job.n, STRIPE) // BUNDLE
  local span = math.max(dispatch.divide_up(bundles, tune.count_groups), 1)
  span = dispatch.round_up(span, workgroup)
  local groups = dispatch.divide_up(bundles, span)
  plan.scratch.ids, plan.constants.span = BUNDLE_BYTES * bundles, { span }
  table.insert(plan.passes, {
    name = "count",
    shader = "count.wgsl",
    defines = { WORKGROUP = workgroup, TILES = job.tiles },
    groups = dispatch.fold(groups, device),
    bind = { "grid", "span", "points", "ids", "counts" },
    cost = { bytes = 10 * job.n, atomics = groups * job.tiles, addresses = job.tiles },
  })
end

local function add_scatter(plan, job, tune, device)
  local block, staged = tune.workgroup * tune.items, tune.writes == "staged"
  local blocks = dispatch.divide_up(job.n, block)
  local runs = blocks * math.min(job.tiles, block)
  table.insert(plan.passes, {
    name = "scatter",
    shader = "scatter.wgsl",
    entry = tune.writes,
    defines = {
      WORKGROUP = tune.workgroup,
      TILES = job.tiles,
      BUNDLES = tune.items // BUNDLE,
      WINDOW = staged and window_size(job, tune, device) or nil,
    },
    groups = dispatch.fold(blocks, device),
    bind = { "n", "ids", "cursor", "binned" },
    cost = {
      bytes = 6 * job.n,
      atomics = runs,
      addresses = job.tiles,
      scattered = staged and runs or job.n,
    },
  })
end

return {
  summary = "Saves tile ids, groups them in workgroup memory and writes runs, in WGSL",
  atomics = "workgroup",
  ordered = false,
  tunables = {
    workgroup = dispatch.workgroups(WORKGROUP),
    items = { MOST_ITEMS, 8, 16, 32 },
    writes = { "staged", "direct" },
    count_groups = { 256, 512, 1024 },
  },
  defaults = defaults,
  plan = function(job, tune, device)
    local why = objection(job, tune, device)
    if why then
      return nil, why
    end
    local plan = {
      scratch = { cursor = 4 * job.tiles },
      constants = { n = { job.n } },
      passes = {
        {
          name = "reset",
          shader = "reset.wgsl",
          defines = { WORKGROUP = math.min(WORKGROUP, device.max_workgroup) },
          groups = 1,
          bind = { "counts" },
          cost = { bytes = 4 * job.tiles },
        },
      },
    }
    add_count(plan, job, tune, device)
    local starts = { input = "counts", output = "starts", copy = "cursor", count = job.tiles }
    scan.add(plan, starts, device)
    add_scatter(plan, job, tune, device)
    return plan
  end,
}
