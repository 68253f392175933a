-- Copies the primitives whose xy lies in the viewport, edges included.
--
--   inputs   view; primitives, vec4[n], grouped by tile;
--            for each tile, tile_bounds, vec4, and tile_ranges, the start and count as uvec2
--   outputs  survivors, vec4[n]; total, how many of them are written
local dispatch = use("dispatch")

return {
  summary = "A workgroup per tile, and one global atomic per survivor",
  atomics = "global", -- or "subgroup", "workgroup" or "none": a label for charts
  ordered = false, -- true promises output in input order, and that is then checked
  tunables = { workgroup = { 256, 64, 128, 512 } }, -- the first is the default
  defaults = dispatch.fit_workgroup(256), -- or smaller, on a device that needs it
  plan = function(job, tune, device)
    if job.n // tune.workgroup >= device.max_iterations then
      return nil, "one tile could take more loop iterations than this driver allows"
    end
    local defines = { WORKGROUP = tune.workgroup }
    -- One workgroup for each tile. fold spreads the groups over y and z where x is too short.
    local groups = dispatch.fold(job.tiles * job.layers, device)
    return {
      passes = {
        { name = "reset", fill = "total", value = 0 }, -- no buffer starts as zeros
        {
          name = "cull",
          shader = "cull$ending",
          defines = defines,
          groups = groups,
          bind = { "view", "tile_bounds", "tile_ranges", "primitives", "survivors", "total" },
        },
      },
    }
  end,
}
