-- One workgroup for each tile. It leaves if the tile is out of view, and otherwise strides over it.
--
-- 1. reset  zero the total
-- 2. cull   read 24 bytes a tile and 16 a primitive of a visible tile; for each survivor, one
--           global atomic and 16 bytes written
local dispatch = use("dispatch")
local tiles = use("cull/tiles")

return {
  summary = "One workgroup per tile, one global atomic per survivor, in WGSL",
  atomics = "global",
  ordered = false,
  tunables = { workgroup = dispatch.workgroups(256) },
  defaults = dispatch.fit_workgroup(256),
  plan = function(job, tune, device)
    local why = tiles.too_long(job, tune.workgroup, 1, device)
    if why then
      return nil, why
    end
    local bytes = tiles.TILE_BYTES * tiles.count(job) + tiles.primitive_bytes(job)
    local cull = {
      name = "cull",
      shader = "cull.wgsl",
      defines = { WORKGROUP = tune.workgroup },
      groups = tiles.groups(job, device),
      bind = { "view", "tile_bounds", "tile_ranges", "primitives", "survivors", "total" },
      cost = { bytes = bytes, atomics = tiles.survivors(job), addresses = 1 },
    }
    return { passes = { tiles.RESET, cull } }
  end,
}
