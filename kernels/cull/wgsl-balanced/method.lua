-- Cuts the visible tiles into pieces of equal size, and dispatches one workgroup for each.
--
-- 1. reset  zero the total and the queue; left out where one workgroup plans all the tiles
-- 2. plan   read 24 bytes a tile, write 16 a piece, and reserve the output of wholly visible tiles
-- 3. cull   indirect. Read 16 bytes a primitive of a visible tile, and write 16 a survivor. Only
--           pieces of partly visible tiles are tested, at one global atomic each
local dispatch = use("dispatch")
local indirect = use("indirect")
local tiles = use("cull/tiles")

local WORKGROUP, ITEMS = 256, 4 -- ITEMS as in cull.wgsl
local PIECE_BYTES, QUEUE_BYTES = 16, 16
local PLANNER_ATOMICS = 3

local function add_planning(passes, job, shape, device)
  local planners = dispatch.divide_up(tiles.count(job), shape.planner)
  local defines = { WORKGROUP = shape.planner, BLOCK = shape.block, ALONE = planners == 1 }
  local queue, total = { "queue", binding = 5 }, { "total", binding = 6 }
  if planners > 1 then
    table.insert(passes, {
      name = "reset",
      shader = "plan.wgsl",
      entry = "reset",
      defines = defines,
      groups = 1,
      bind = { queue, total },
      cost = { bytes = 4 + QUEUE_BYTES },
    })
  end
  table.insert(passes, {
    name = "plan",
    shader = "plan.wgsl",
    entry = "plan",
    defines = defines,
    groups = dispatch.fold(planners, device),
    bind = {
      "view",
      "tile_bounds",
      "tile_ranges",
      { "most groups", binding = 4 },
      queue,
      total,
      { "pieces", binding = 7 },
    },
    cost = {
      bytes = tiles.TILE_BYTES * tiles.count(job) + PIECE_BYTES * shape.pieces,
      atomics = PLANNER_ATOMICS * planners,
      addresses = PLANNER_ATOMICS,
    },
  })
end

return {
  summary = "Equal pieces of the visible tiles, with wholly visible tiles copied untested, in WGSL",
  atomics = "workgroup",
  ordered = false,
  tunables = { workgroup = dispatch.workgroups(WORKGROUP) },
  defaults = dispatch.fit_workgroup(WORKGROUP),
  plan = function(job, tune, device)
    local block, planner = tune.workgroup * ITEMS, math.min(WORKGROUP, device.max_workgroup)
    local most_pieces = tiles.most_pieces(job, block)
    local most_groups, why = indirect.most(most_pieces, device)
    why = why or tiles.too_many_pieces(job, block, planner, device)
    if why then
      return nil, why
    end
    local passes, pieces = {}, dispatch.divide_up(tiles.survivors(job), block)
    add_planning(passes, job, { block = block, planner = planner, pieces = pieces }, device)
    table.insert(passes, {
      name = "cull",
      shader = "cull.wgsl",
      defines = { WORKGROUP = tune.workgroup },
      indirect = "queue",
      bind = {
        "view",
        { "primitives", binding = 3 },
        { "queue", binding = 4 },
        { "pieces", binding = 5 },
        { "total", binding = 6 },
        { "survivors", binding = 7 },
      },
      cost = {
        bytes = tiles.primitive_bytes(job) + PIECE_BYTES * pieces,
        atomics = pieces, -- at most: when no tile is wholly visible
        addresses = 1,
      },
    })
    return {
      scratch = { queue = QUEUE_BYTES, pieces = PIECE_BYTES * most_pieces },
      constants = { ["most groups"] = { most_groups[1], most_groups[2] } },
      passes = passes,
    }
  end,
}
