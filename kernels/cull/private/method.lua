-- One workgroup for each tile, which strides over it a block at a time. The counter is no longer
-- contended, but the fullest tile still sets the time. cull/block.lua explains the tunables.
--
-- 1. reset  zero the total
-- 2. cull   read 24 bytes a tile and 16 a primitive of a visible tile; write 16 a survivor, after
--           one global atomic a block
local block = use("cull/block")
local dispatch = use("dispatch")
local tiles = use("cull/tiles")

local LOOPS_OVER_ITEMS = 5 -- which count where a driver does not unroll them

return {
  summary = "One workgroup per tile, one global atomic per block of primitives",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = block.tunables(),
  defaults = block.defaults,
  plan = function(job, tune, device)
    local size = tune.workgroup * tune.items
    local cull, why = block.pass(tune, device)
    why = why or tiles.too_long(job, size, 1 + LOOPS_OVER_ITEMS * (tune.items + 1), device)
    if why then
      return nil, why
    end
    cull.defines.LAYERS = job.layers
    cull.groups, cull.bind = dispatch.fold(tiles.count(job), device), tiles.BIND
    cull.cost = {
      bytes = tiles.TILE_BYTES * tiles.count(job) + tiles.primitive_bytes(job),
      atomics = math.max(
        dispatch.divide_up(tiles.survivors(job), size),
        tiles.count(job) * tiles.survivors(job) // math.max(job.n, tiles.count(job))
      ),
      addresses = 1,
    }
    return { passes = { tiles.RESET, cull } }
  end,
}
