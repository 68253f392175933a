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
  -- One plan serves every frame: `job` has the largest sizes, and the shaders read the frame's own
  -- from binding 0. Make it false for shaders that go by the length of an array, or by a define.
  dynamic = true,
  tunables = { workgroup = { 256, 64, 128, 512 } }, -- the first is the default
  defaults = dispatch.fit_workgroup(256), -- or smaller, on a device that needs it
  plan = function(job, tune, device)
    if job.n // tune.workgroup >= device.max_iterations then
      return nil, "one tile could take more loop iterations than this driver allows"
    end
    local defines = { WORKGROUP = tune.workgroup, LAYERS = job.layers }
    -- One workgroup for each tile of the largest frame, along x alone. For more groups
    -- than x holds, see dispatch.fold.
    local groups = job.tiles * job.layers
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
