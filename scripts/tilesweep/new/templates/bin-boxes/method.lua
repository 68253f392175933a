-- Lists each box's index in the range of every tile that it touches.
--
--   inputs   grid; boxes, vec4[n]
--   outputs  counts, u32[tiles]; starts, their exclusive sum; binned, u32[job.capacity]
local dispatch = use("dispatch")
local scan = use("$scan")

return {
  summary = "Count and scatter with global atomics",
  atomics = "global", -- or "subgroup", "workgroup" or "none": a label for charts
  ordered = false, -- true promises output in input order, and that is then checked
  -- One plan serves every frame: `job` has the largest sizes, and the shaders read the frame's own
  -- from binding 0. Make it false for shaders that go by the length of an array, or by a define.
  dynamic = true,
  tunables = { workgroup = { 256, 64, 128, 512 } }, -- the first is the default
  defaults = dispatch.fit_workgroup(256), -- or smaller, on a device that needs it
  plan = function(job, tune, device)
    local defines = { WORKGROUP = tune.workgroup }
    -- One invocation for each box of the largest frame, along x alone. For more groups
    -- than x holds, see dispatch.fold.
    local groups = dispatch.divide_up(job.n, tune.workgroup)
    local plan = {
      scratch = { cursor = 4 * job.tiles }, -- bytes
      passes = {
        { name = "reset", fill = "counts", value = 0 }, -- no buffer starts as zeros
        {
          name = "count",
          shader = "count$ending",
          defines = defines,
          groups = groups,
          bind = { "grid", "boxes", "counts" }, -- bindings 0, 1 and 2
        },
      },
    }
    local starts = { input = "counts", output = "starts", copy = "cursor", count = job.tiles }
    scan.add(plan, starts, device)
    table.insert(plan.passes, {
      name = "scatter",
      shader = "scatter$ending",
      defines = defines,
      groups = groups,
      bind = { "grid", "boxes", "cursor", "binned" },
    })
    return plan
  end,
}
