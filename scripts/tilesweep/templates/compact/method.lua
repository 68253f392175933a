-- Lists the points in the viewport, edges included.
--
--   inputs   query; points, vec2[n]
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
          name = "compact",
          shader = "compact$ending",
          defines = defines,
          groups = groups,
          bind = { "query", "points", "survivors", "total" }, -- from binding 0 up
        },
      },
    }
  end,
}
