-- Cuts the visible tiles into pieces of equal size, and dispatches one workgroup for each.
--
-- 1. reset  zero the total and the queue; left out where one workgroup plans all the tiles
-- 2. plan   read 24 bytes a tile, write 16 a piece, and reserve the output of wholly visible tiles
-- 3. cull   indirect. Read 16 bytes a primitive of a visible tile, and write 16 a survivor. Only
--           pieces of partly visible tiles are tested, at one global atomic each
--
--   whole  whether wholly visible tiles are copied, or tested like the rest
--
-- cull/block.lua explains the other tunables.
local block = use("cull/block")
local dispatch = use("dispatch")
local indirect = use("indirect")
local tiles = use("cull/tiles")
local tuning = use("select/tuning")

local PIECE_BYTES, QUEUE_BYTES = 16, 16
local SMALL_PLANNER, LARGE_PLANNER, PLANNER_BYTES_EACH = 256, 1024, 24
local PLANNER_ATOMICS, PLANNER_OTHER_LOOPS = 3, 256

-- A large planner pays only where it takes all the tiles, and so needs no reset.
local function planner_size(job, device)
  local count = tiles.count(job)
  local size = count > SMALL_PLANNER and count <= LARGE_PLANNER and LARGE_PLANNER or SMALL_PLANNER
  local room = device.max_shared_bytes // PLANNER_BYTES_EACH
  return dispatch.workgroup_within(size, math.min(room, device.max_workgroup))
end

-- The most pieces that runs of tiles are cut into. Each run may end in a short one.
local function room_for_pieces(job, size)
  return job.n // size + math.min(tiles.count(job), job.n)
end

-- Why `planner` invocations cannot list the pieces; nil if they can. Each searches the runs for
-- each of its pieces.
local function too_many_pieces(job, size, planner, device)
  local searches = dispatch.divide_up(job.n // size, planner) + 1
  if searches * (dispatch.bits_for(planner) + 3) + PLANNER_OTHER_LOOPS >= device.max_iterations then
    return "so many pieces would pass the device's limit on loops"
  end
end

return {
  summary = "Equal pieces of the visible tiles, with wholly visible tiles copied untested",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = dispatch.merge(block.tunables(), { whole = { "copied", "tested" } }),
  defaults = block.defaults,
  plan = function(job, tune, device)
    local size, planner = tune.workgroup * tune.items, planner_size(job, device)
    local planners = dispatch.divide_up(tiles.count(job), planner)
    local most_pieces = room_for_pieces(job, size)
    local most_groups, why = indirect.most(most_pieces, device)
    local cull, why_not = block.pass(tune, device)
    why = why or why_not or too_many_pieces(job, size, planner, device)
    if why then
      return nil, why
    end

    local passes = {}
    if planners > 1 then
      passes[1] = {
        name = "reset",
        shader = "reset.comp",
        groups = 1,
        bind = { "total", "queue" },
        cost = { bytes = 4 + QUEUE_BYTES },
      }
    end
    local pieces = dispatch.divide_up(tiles.survivors(job), size)
    local subgroup = tune.ranks == "ballot" and tuning.subgroup(planner, device) or nil
    table.insert(passes, {
      name = "plan",
      shader = "plan.comp",
      defines = {
        WORKGROUP = planner,
        SUBGROUP = subgroup,
        ALONE = planners == 1,
        LAYERS = job.layers,
        COPIES = tune.whole == "copied",
      },
      subgroup = subgroup,
      groups = dispatch.fold(planners, device),
      bind = dispatch.append({ table.unpack(tiles.BIND) }, { "queue", "pieces" }),
      push = { most_groups[1], most_groups[2], size },
      cost = {
        bytes = tiles.TILE_BYTES * tiles.count(job) + PIECE_BYTES * pieces,
        atomics = planners > 1 and PLANNER_ATOMICS * planners or 0,
        addresses = PLANNER_ATOMICS,
      },
    })
    cull.indirect = "queue"
    cull.bind = { "view", "primitives", "survivors", "total", "pieces", "queue" }
    cull.cost = {
      bytes = tiles.primitive_bytes(job) + PIECE_BYTES * pieces,
      atomics = pieces, -- at most: when no tile is wholly visible
      addresses = 1,
    }
    table.insert(passes, cull)
    local scratch = { queue = QUEUE_BYTES, pieces = PIECE_BYTES * most_pieces }
    return { scratch = scratch, passes = passes }
  end,
}
