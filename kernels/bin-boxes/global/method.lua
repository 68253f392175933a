-- One invocation for each box. An entry is one box in one tile.
--
-- 1. reset    zero the counts
-- 2. count    read 16 bytes a box; one global atomic an entry
-- 3. scan     counts to starts and cursors
-- 4. scatter  read 16 bytes a box; one global atomic and 4 bytes written an entry
local dispatch = use("dispatch")
local plan = use("boxes/plan")

return {
  summary = "Count and scatter, one global atomic for each tile of each box",
  atomics = "global",
  ordered = false,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(256) },
  defaults = dispatch.fit_workgroup(256),
  plan = function(job, tune, device)
    return plan(job, {
      block = tune.workgroup,
      defines = { WORKGROUP = tune.workgroup },
      atomics = job.capacity,
      loops = job.tiles + 1,
    }, device)
  end,
}
