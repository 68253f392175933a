-- One level of grouping, for as many tiles as shared memory has counters for. bin/split has no such
-- limit.
--
-- 1. reset    zero the counts and the cursors
-- 2. count    read 8 bytes a feature, and save its tile id in 2 (in 1 up to 256 tiles)
-- 3. scan     only with scan=apart; otherwise each scatter workgroup scans the counts itself
-- 4. scatter  read the id, group a block in shared memory, and write 4 bytes a feature, in runs
local dispatch = use("dispatch")
local grouped = use("bin/grouped")
local scan = use("scan")

local ONE_SLAB = 1 << 31
local FUSED_BUFFERS = 5

return {
  summary = "Saves tile ids, groups them in shared memory and writes runs",
  atomics = "workgroup",
  ordered = false,
  tunables = {
    workgroup = dispatch.workgroups(512),
    items = { 16, 8, 24, 32, 48, 64 },
    twice = { 0, 1 },
    scan = { "fused", "apart" },
    count_groups = { 256, 128, 512, 1024 },
    count_workgroup = { 1024, 256, 512 },
  },
  defaults = dispatch.fit_workgroup(512),
  plan = function(job, tune, device)
    local may_fuse = tune.scan == "fused" and device.max_storage_buffers >= FUSED_BUFFERS
    local shape, why = grouped.shape(job.tiles, may_fuse and "if it fits", tune, device)
    if not shape then
      return nil, why .. "; bin/split takes any tile count"
    end
    local fused = shape.defines.SCANS_TOTALS
    local plan = { scratch = { ids = grouped.id_bytes(job), cursor = 4 * job.tiles } }
    local counting = {
      counts = "counts",
      groups = tune.count_groups,
      workgroup = tune.count_workgroup,
      fine_bits = 0,
      slab = ONE_SLAB,
    }
    plan.passes = {
      grouped.clear({ { "counts", job.tiles }, fused and { "cursor", job.tiles } or nil }, device),
      grouped.count(job, counting, device),
    }
    if not fused then
      local counts = { input = "counts", output = "starts", copy = "cursor", count = job.tiles }
      scan.add(plan, counts, device)
    end
    local block = tune.workgroup * tune.items
    table.insert(plan.passes, {
      name = "scatter",
      shader = "scatter.comp",
      defines = dispatch.merge(shape.defines, { ID_BITS = grouped.id_bits(job.tiles) }),
      subgroup = shape.subgroup,
      groups = dispatch.fold(math.max(dispatch.divide_up(job.n, block), 1), device),
      bind = { "ids", "cursor", "binned", "counts", "starts" },
      push = { job.n, job.tiles, math.max(grouped.bundles(job.n), 1) - 1 },
      cost = grouped.cost(job.n, grouped.id_bytes(job), job.tiles, block),
    })
    return plan
  end,
}
