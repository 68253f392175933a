-- What the culling plans share.
local dispatch = use("dispatch")

local tiles = {}

local PLANNER_OTHER_LOOPS = 256

tiles.BIND = { "view", "primitives", "survivors", "total", "tile_bounds", "tile_ranges" }
tiles.RESET = { name = "reset", fill = "total", value = 0 }
tiles.TILE_BYTES, tiles.PRIMITIVE_BYTES = 24, 16

function tiles.count(job)
  return job.tiles * job.layers
end

-- For the costs. A dry run has no data, and so no `visible`.
function tiles.survivors(job)
  return math.floor(job.n * job.survival)
end

function tiles.visible(job)
  return job.visible or tiles.survivors(job)
end

-- Reading the visible tiles' primitives, and writing the survivors.
function tiles.primitive_bytes(job)
  return tiles.PRIMITIVE_BYTES * (tiles.visible(job) + tiles.survivors(job))
end

-- One workgroup for each tile: columns x rows x layers, folded where the device has no such grid.
function tiles.groups(job, device)
  if job.cols <= device.max_groups and math.max(job.rows, job.layers) <= device.max_groups_yz then
    return { job.cols, job.rows, job.layers }
  end
  return dispatch.fold(tiles.count(job), device)
end

-- Why a workgroup that takes `stride` primitives a step, at `loops` iterations for each, cannot get
-- through the fullest tile; nil if it can. Some drivers silently cut a long loop short.
function tiles.too_long(job, stride, loops, device)
  local steps = dispatch.divide_up(job.fullest_tile or 0, stride) + 1
  if steps * loops >= device.max_iterations then
    return ("a tile of %d primitives would pass the device's limit on loops"):format(
      job.fullest_tile or 0
    )
  end
end

-- The plan function of a method that takes a workgroup a tile and a global atomic a survivor.
function tiles.plain(shader, bind)
  return function(job, tune, device)
    local why = tiles.too_long(job, tune.workgroup, 1, device)
    if why then
      return nil, why
    end
    local cull = {
      name = "cull",
      shader = shader,
      defines = { WORKGROUP = tune.workgroup },
      groups = tiles.groups(job, device),
      bind = bind,
      cost = {
        bytes = tiles.TILE_BYTES * tiles.count(job) + tiles.primitive_bytes(job),
        atomics = tiles.survivors(job),
        addresses = 1,
      },
    }
    return { passes = { tiles.RESET, cull } }
  end
end

-- The most pieces that runs of tiles are cut into. Each run may end in a short one.
function tiles.most_pieces(job, size)
  return job.n // size + math.min(tiles.count(job), job.n)
end

-- Why `planner` invocations cannot list the pieces; nil if they can. Each searches the runs for
-- each of its pieces.
function tiles.too_many_pieces(job, size, planner, device)
  local searches = dispatch.divide_up(job.n // size, planner) + 1
  if searches * (dispatch.bits_for(planner) + 3) + PLANNER_OTHER_LOOPS >= device.max_iterations then
    return "so many pieces would pass the device's limit on loops"
  end
end

return tiles
