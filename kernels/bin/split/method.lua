-- Two levels of grouping, so that runs stay long at any tile count: first into buckets by the high
-- bits of the tile id, and then each bucket by the low bits.
--
-- Between the levels a feature is one word: the low bits above its index. Where both do not fit,
-- the input is cut into slabs, and an index counts from the start of its slab. A segment is one
-- slab's share of one bucket. A piece is a whole bucket if that fits in a block, and otherwise up
-- to one block of a segment.
--
-- 1. reset           zero the counts and the segments' cursors
-- 2. count           read 8 bytes a feature, and save its tile id in 2 (in 4 past 65,536 tiles)
-- 3. scatter coarse  read the id, and write 4 bytes to its segment, in runs; list the pieces
-- 4. count fine      read 4 bytes, except of whole buckets
-- 5. scatter fine    read 4 bytes and write 4, in runs
--
-- A very large plan starts with the pass of launch.lua. The tunables shape both levels, but a first
-- level of many buckets takes the long blocks of bin/staged. With `pieces=4`, the second level has
-- half the workgroup and half the items.
local clear = use("clear")
local dispatch = use("dispatch")
local grouped = use("bin/grouped")
local launch = use("launch")

local MOST_TILES = 1 << 23 -- past which the runs would outweigh the features
local LEAST_TILE_BITS = 8
local FEW_BUCKETS, FEW_FINE_BITS = 256, 6
local ROOM_FOR_TWO = 32768 -- bytes; with less, two residents would need too many windows
local PIECE_BYTES = 16

local function tile_bits(job)
  return math.max(dispatch.bits_for(job.tiles), LEAST_TILE_BITS)
end

-- The bits of the second level, and the buckets of the first.
local function levels(job)
  local fine_bits = tile_bits(job) // 2
  return fine_bits, dispatch.divide_up(job.tiles, 1 << fine_bits)
end

local function defaults(job, tune, device)
  local fine_bits, buckets = levels(job)
  local chosen = {
    workgroup = tune.workgroup
      or dispatch.workgroup_within(device.cpu and 128 or 512, device.max_workgroup),
    items = tune.items or device.cpu and 8 or 16,
    residents = device.max_shared_bytes >= ROOM_FOR_TWO and 2 or 1,
  }
  local keys = math.max(1 << fine_bits, math.min(buckets, FEW_BUCKETS))
  if not grouped.scatter_shape(keys, true, chosen, device) then
    chosen.residents = 1
  end
  -- Short pieces suit few tiles to a bucket, unless they would cut buckets that could be whole.
  local is_cut = job.n // buckets > chosen.workgroup * chosen.items
  local is_long = chosen.workgroup >= 512 and chosen.items >= 16
  chosen.pieces = is_long and is_cut and fine_bits <= FEW_FINE_BITS and 4 or 1
  return chosen
end

local function fine_tunables(tune)
  local halves = { workgroup = tune.workgroup // 2, items = tune.items // 2 }
  return tune.pieces == 1 and tune or dispatch.merge(tune, halves)
end

-- What the passes share.
local function layout_of(job, tune, device)
  local fine_bits, buckets = levels(job)
  local slabs = math.max(dispatch.divide_up(job.n, 1 << (32 - fine_bits)), 1)
  local layout = {
    piece = tune.workgroup * tune.items // tune.pieces,
    fine_bits = fine_bits,
    buckets = buckets,
    slabs = slabs,
    segments = buckets * slabs,
    coarse = tune,
    wave = 1,
    -- `binned` is free until the last pass.
    ids = grouped.id_bytes(job) <= 4 * job.n and "binned" or "ids",
  }
  local most_cut = math.min(job.n // layout.piece, buckets)
  layout.pieces = job.n // layout.piece + buckets + most_cut * (slabs - 1)
  if buckets > FEW_BUCKETS then
    layout.coarse = grouped.defaults(job, buckets, {}, device)
    layout.coarse.items = dispatch.power_of_two_above(layout.coarse.items)
    -- Shortened blocks would straddle slabs.
    layout.wave = slabs == 1 and grouped.wave(layout.coarse.workgroup) or 1
  end
  return layout
end

local function coarse_passes(job, layout, shape, device)
  local tune = layout.coarse
  local block, id_bits = tune.workgroup * tune.items, grouped.id_bits(job.tiles)
  local counting = {
    ids = layout.ids,
    counts = "sizes",
    fine_bits = layout.fine_bits,
    slabs = layout.slabs,
    wave = layout.wave,
    pieces = layout.pieces,
  }
  local scatter = grouped.over_blocks({
    name = "scatter coarse",
    shader = "split.comp",
    defines = { STAGES_IDS = id_bits <= 16, PIECE = layout.piece },
    bind = { "grid", layout.ids, "runs", "segment_cursor", "halfway", "sizes", "pieces" },
    cost = grouped.scatter_cost(job.n, grouped.id_bytes(job), layout.buckets, block),
  }, shape, job, counting, tune, device)
  local listers = dispatch.divide_up(layout.pieces, tune.workgroup)
  scatter.groups = dispatch.fold(math.max(grouped.blocks(job, tune), listers), device)
  local zeroed = {
    { "sizes", layout.segments },
    { "segment_cursor", layout.segments },
    { "counts", job.tiles },
    { "halfway", 1 }, -- which the pieces of an empty frame read
  }
  return { clear(zeroed, device), grouped.count(job, counting, tune, device), scatter }
end

local function fine_passes(job, layout, shape, tune, device)
  local keys = 1 << layout.fine_bits
  local tally, runs = grouped.tally_shape(keys, tune, device), layout.pieces * keys
  local defines = { FINE_BITS = layout.fine_bits, SLABS = layout.slabs }
  local count = {
    name = "count fine",
    shader = "count_fine.comp",
    defines = dispatch.merge(tally.defines, defines),
    subgroup = tally.subgroup,
    groups = dispatch.fold(layout.pieces, device),
    bind = { "pieces", "halfway", "counts", "runs", "cursor" },
    push = { layout.pieces },
    cost = { bytes = 4 * job.n + 4 * runs, atomics = runs, addresses = job.tiles },
  }
  local scatter = {
    name = "scatter fine",
    shader = "scatter.comp",
    defines = dispatch.merge(shape.defines, defines),
    subgroup = shape.subgroup,
    groups = count.groups,
    bind = { "pieces", "halfway", "runs", "counts", "starts", "cursor", "binned", "sizes" },
    push = { layout.pieces, job.tiles },
    cost = grouped.scatter_cost(job.n, 4 * job.n, keys, layout.piece),
  }
  if job.n // layout.buckets < layout.piece then -- the costs are those of even data
    count.cost = { bytes = PIECE_BYTES * layout.pieces }
    scatter.cost = { bytes = 8 * job.n + 8 * job.tiles }
  end
  return { count, scatter }
end

local function plan(job, tune, device)
  if job.tiles > MOST_TILES then
    return nil, "takes at most 8M tiles"
  elseif not dispatch.is_power_of_two(tune.workgroup * tune.items) then
    return nil, "workgroup times items must be a power of two"
  elseif tune.pieces ~= 1 and (tune.pieces ~= 4 or math.min(tune.workgroup, tune.items) < 2) then
    return nil, "pieces must be 1, or 4 where the workgroup and the items can be halved"
  end
  local layout, fine_tune = layout_of(job, tune, device), fine_tunables(tune)
  local coarse, why = grouped.scatter_shape(layout.buckets, true, layout.coarse, device)
  local fine, fine_why = grouped.scatter_shape(1 << layout.fine_bits, true, fine_tune, device)
  if not coarse or not fine then
    return nil, why or fine_why
  end
  local coarse_runs = grouped.blocks(job, layout.coarse) * layout.buckets
  local planned = {
    scratch = {
      ids = layout.ids == "ids" and grouped.id_bytes(job) or nil,
      halfway = 4 * math.max(job.n, 1),
      runs = 4 * math.max(coarse_runs, layout.pieces << layout.fine_bits),
      cursor = 4 * (layout.buckets << layout.fine_bits),
      sizes = 4 * layout.segments,
      segment_cursor = 4 * layout.segments,
      pieces = PIECE_BYTES * layout.pieces,
    },
    passes = dispatch.append(
      coarse_passes(job, layout, coarse, device),
      fine_passes(job, layout, fine, fine_tune, device)
    ),
  }
  local alike = layout.coarse == fine_tune
  return launch(planned, job, {
    block = "grid",
    passes = {
      count = alike,
      ["scatter coarse"] = alike,
      ["count fine"] = true,
      ["scatter fine"] = true,
    },
    features = layout.piece,
    extra = layout.segments,
  }, device)
end

return {
  summary = "Groups by the tile id's high bits and then by its low ones; up to 8M tiles",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = {
    workgroup = dispatch.workgroups(512),
    items = { 16, 8, 32 },
    residents = { 2, 1 }, -- as in bin/staged
    pieces = { 1, 4 },
  },
  defaults = defaults,
  plan = plan,
}
