-- What the culling plans share.
local dispatch = use("dispatch")

local tiles = {}

tiles.BIND = { "view", "primitives", "survivors", "total", "tile_bounds", "tile_ranges" }
tiles.RESET = { name = "reset", fill = "total", value = 0 }
tiles.TILE_BYTES, tiles.PRIMITIVE_BYTES = 24, 16

function tiles.count(job)
  return job.tiles * job.layers
end

-- For the costs, which know no data: the visible tiles are taken to hold just the survivors.
function tiles.survivors(job)
  return math.floor(job.n * job.survival)
end

-- Reading the visible tiles' primitives, and writing the survivors.
function tiles.primitive_bytes(job)
  return 2 * tiles.PRIMITIVE_BYTES * tiles.survivors(job)
end

-- Why a workgroup that takes `stride` primitives a step, at `loops` iterations for each, cannot get
-- through a tile that holds them all; nil if it can. Some drivers silently cut a long loop short.
function tiles.too_long(job, stride, loops, device)
  if (dispatch.divide_up(job.n, stride) + 1) * loops >= device.max_iterations then
    return ("a tile of %d primitives would pass the device's limit on loops"):format(job.n)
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
      defines = { WORKGROUP = tune.workgroup, LAYERS = job.layers },
      groups = dispatch.fold(tiles.count(job), device),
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

return tiles
