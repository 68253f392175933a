-- Lists the boxes that meet the viewport, edges included, and share a bit with the class mask.
--
--   inputs   query; boxes, vec4[n]; attrs, u32[n]
--   outputs  survivors, u32[n]; total, how many of them are written
local dispatch = use("dispatch")

return {
  summary = "One global atomic per survivor",
  atomics = "global", -- or "subgroup", "workgroup" or "none": a label for charts
  ordered = false, -- true promises output in input order, and that is then checked
  tunables = { workgroup = { 256, 64, 128, 512 } }, -- the first is the default
  defaults = dispatch.fit_workgroup(256), -- or smaller, on a device that needs it
  plan = function(job, tune, device)
    local defines = { WORKGROUP = tune.workgroup }
    -- One invocation for each feature. fold spreads the groups over y and z where x is too short.
    local groups = dispatch.fold(dispatch.divide_up(job.n, tune.workgroup), device)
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
