-- One workgroup for each tile. It leaves if the tile is out of view, and otherwise strides over it.
--
-- 1. reset  zero the total
-- 2. cull   read 24 bytes a tile and 16 a primitive of a visible tile; for each survivor, one
--           global atomic and 16 bytes written
local dispatch = use("dispatch")
local tiles = use("cull/tiles")

return {
  summary = "One workgroup per tile, one global atomic per survivor",
  atomics = "global",
  ordered = false,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(256) },
  defaults = dispatch.fit_workgroup(256),
  plan = tiles.plain("cull.comp", tiles.BIND),
}
