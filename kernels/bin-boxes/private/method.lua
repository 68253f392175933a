-- Each workgroup counts in shared memory and touches each global counter once. An entry is one box
-- in one tile.
--
-- 1. reset    zero the counts
-- 2. count    read 16 bytes a box
-- 3. scan     counts to starts and cursors
-- 4. scatter  read 16 bytes a box, count again, reserve each tile's run, write 4 bytes an entry
local counters_for = use("bin/counters")
local dispatch = use("dispatch")
local plan = use("boxes/plan")

local WORKGROUP, ITEMS = 512, 8
local SWEEPS, WALKS = 2, 2 -- of the scatter: over the counters, and over each box

local function most_loops(job, tune)
  return SWEEPS * (job.tiles // tune.workgroup + 2) + WALKS * tune.items * (job.tiles + 3)
end

local function defaults(job, tune, device)
  local workgroup = tune.workgroup or dispatch.workgroup_within(WORKGROUP, device.max_workgroup)
  local chosen = { workgroup = workgroup, items = ITEMS }
  while chosen.items > 1 and most_loops(job, chosen) >= device.max_iterations do
    chosen.items = chosen.items // 2
  end
  return chosen
end

return {
  summary = "Count and scatter, with counts and cursors privatised per workgroup",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(WORKGROUP), items = { ITEMS, 1, 2, 4, 16 } },
  defaults = defaults,
  plan = function(job, tune, device)
    local counters, why = counters_for(job, "counters", 4, device)
    if not counters then
      return nil, why
    end
    local block = tune.workgroup * tune.items
    return plan(job, {
      block = block,
      defines = { WORKGROUP = tune.workgroup, ITEMS = tune.items, COUNTERS = counters },
      atomics = math.min(dispatch.divide_up(job.n, block) * job.tiles, job.capacity),
      loops = most_loops(job, tune),
    }, device)
  end,
}
