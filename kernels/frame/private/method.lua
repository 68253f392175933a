-- The filter of filter/private, a count that also sums positions in shared memory, and a scatter
-- that writes runs. `workgroup` and `items` shape the passes over the survivors.
--
-- 1. reset      zero the total
-- 2. filter     read 12 bytes a feature and write 4 a survivor; one global atomic a workgroup
-- 3. prepare    size the indirect dispatches; zero the counts and the sums
-- 4. count      indirect. Read 12 bytes a survivor, and save its tile in 4
-- 5. scan       counts to starts and cursors
-- 6. scatter    indirect. Read 8 bytes a survivor, group a block by tile, and write 4, in runs
-- 7. centroids  divide each tile's sums by its count
local counters_for = use("bin/counters")
local dispatch = use("dispatch")
local frame = use("frame/plan")
local private = use("select/private")
local tuning = use("select/tuning")

local WORKGROUP, ITEMS = 512, 8
local TALLY_BYTES = 12 -- a count and two sums
local LONGEST_BLOCK = 32768 -- whose sums still fit 32 bits

local function filter_pass(job, tune, device)
  local shape = private.defaults({ items = tune.filter_items })(job, {}, device)
  local defines, why = private.defines({}, job, shape, device)
  if not defines then
    return nil, why
  end
  return {
    shader = "select/private.comp",
    defines = dispatch.merge(defines, { FEATURES_OWN = true }),
    subgroup = defines.SUBGROUP,
    push = { 0, job.n },
    cost = {
      bytes = 12 * job.n + 4 * frame.survivors(job),
      atomics = dispatch.divide_up(job.n, shape.workgroup * shape.items),
      addresses = 1,
    },
  }
end

local function scatter_counters(job, workgroup)
  return dispatch.round_up(job.tiles, workgroup)
end

-- The scatter's shared memory holds a word for each item and each tile, and the scan's.
local function defaults(job, tune, device)
  local workgroup = tune.workgroup or dispatch.workgroup_within(WORKGROUP, device.max_workgroup)
  local items = ITEMS
  local room = device.max_shared_bytes // 4 - scatter_counters(job, workgroup) - workgroup * 5 // 4
  while items > 1 and workgroup * items > room do
    items = items // 2
  end
  return { workgroup = workgroup, items = items }
end

return {
  summary = "Filter, count and scatter, each privatised per workgroup",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = {
    workgroup = dispatch.workgroups(WORKGROUP),
    items = { ITEMS, 2, 4, 16 },
    filter_items = { 8, 4, 16 },
  },
  defaults = defaults,
  plan = function(job, tune, device)
    local block = tune.workgroup * tune.items
    local counters, why_not = counters_for(job, "counts and sums", TALLY_BYTES, device)
    if not counters then
      return nil, why_not
    elseif block > LONGEST_BLOCK then
      return nil, ("a workgroup can sum at most %d points"):format(LONGEST_BLOCK)
    end
    local filter, why = filter_pass(job, tune, device)
    if not filter then
      return nil, why
    end
    local shape = { WORKGROUP = tune.workgroup, ITEMS = tune.items }
    local subgroup = tuning.subgroup(tune.workgroup, device)
    local kept = frame.survivors(job)
    local runs = dispatch.divide_up(kept, block) * math.min(job.tiles, block)
    return frame.plan(job, {
      filter_block = filter.defines.WORKGROUP * filter.defines.ITEMS * filter.defines.ROUNDS,
      block = block,
      scratch = { tiles = 4 * job.n },
      filter = filter,
      count = {
        defines = dispatch.merge(shape, { COUNTERS = counters }),
        bind = { frame.GRID, "sums", "launch", "survivors", "points", "counts", "tiles" },
        cost = { bytes = 16 * kept, atomics = 3 * runs, addresses = 3 * job.tiles },
      },
      scatter = {
        defines = dispatch.merge(shape, {
          COUNTERS = scatter_counters(job, tune.workgroup),
          SUBGROUP = subgroup,
        }),
        subgroup = subgroup,
        bind = { "tiles", "cursor", "launch", "survivors", "binned" },
        cost = { bytes = 12 * kept, atomics = runs, addresses = job.tiles, scattered = runs },
      },
    }, device)
  end,
}
