-- A tuned filter that ignores the tiles: what skipping them has to beat. cull/block.lua explains
-- the tunables.
--
-- 1. reset  zero the total
-- 2. cull   read 16 bytes a primitive; write 16 a survivor, after one global atomic a workgroup
local block = use("cull/block")
local dispatch = use("dispatch")
local tiles = use("cull/tiles")

return {
  summary = "Ignores the tiles and tests every primitive, one global atomic per workgroup",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = block.tunables(),
  defaults = block.defaults,
  plan = function(job, tune, device)
    local cull, why = block.pass(tune, device)
    if not cull then
      return nil, why
    end
    local blocks = dispatch.divide_up(job.n, tune.workgroup * tune.items)
    cull.groups = dispatch.fold(blocks, device)
    cull.bind = { "view", "primitives", "survivors", "total" }
    cull.cost = {
      bytes = tiles.PRIMITIVE_BYTES * (job.n + tiles.survivors(job)),
      atomics = blocks,
      addresses = 1,
    }
    return { passes = { tiles.RESET, cull } }
  end,
}
