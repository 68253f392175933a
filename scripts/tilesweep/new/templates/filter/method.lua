-- Lists the boxes that meet the viewport, edges included, and share a bit with the class mask.
--
--   inputs   query; boxes, vec4[n]; attrs, u32[n]
--   outputs  survivors, u32[n]; total, how many of them are written
local dispatch = use("dispatch")

return {
  summary = "One global atomic per survivor",
  atomics = "global", -- or "subgroup", "workgroup" or "none": a label for charts
  ordered = false, -- true promises output in input order, and that is then checked
  -- One plan serves every frame: `job` has the largest sizes, and the shaders read the frame's own
  -- from binding 0. Make it false for shaders that go by the length of an array, or by a define.
  dynamic = true,
  tunables = { workgroup = { 256, 64, 128, 512 } }, -- the first is the default
  defaults = dispatch.fit_workgroup(256), -- or smaller, on a device that needs it
  plan = function(job, tune)
    local defines = { WORKGROUP = tune.workgroup }
    -- One invocation for each feature of the largest frame, along x alone. For more groups
    -- than x holds, see dispatch.fold.
    local groups = dispatch.divide_up(job.n, tune.workgroup)
    return {
      passes = {
        { name = "reset", fill = "total", value = 0 }, -- no buffer starts as zeros
        {
          name = "filter",
          shader = "filter$ending",
          defines = defines,
          groups = groups,
          bind = { "query", "boxes", "attrs", "survivors", "total" }, -- from binding 0 up
        },
      },
    }
  end,
}
