-- Two levels of grouping, so that runs stay long at any tile count: first into buckets by the high
-- bits of the tile id, and then each bucket by the low bits.
--
-- Between the levels a feature is one word: the low bits above its index. Where both do not fit,
-- the input is cut into slabs, and an index counts from the start of its slab. A segment is one
-- slab's share of one bucket, and a piece is up to one block of a segment.
--
-- 1. reset           zero the counts and the cursors
-- 2. count           read 8 bytes a feature, and save its tile id in 2 (in 4 past 65,536 tiles)
-- 3. scan pieces     scan the segments' sizes, and list the pieces
-- 4. scatter coarse  read the id, and write 4 bytes to its segment, in runs
-- 5. count fine      read 4 bytes
-- 6. scatter fine    read 4 bytes and write 4, in runs
--
-- A very large plan starts with the pass of launch.lua.
local clear = use("clear")
local dispatch = use("dispatch")
local grouped = use("bin/grouped")
local launch = use("launch")

local MOST_TILES = 1 << 20
local LEAST_TILE_BITS = 8
local PIECE_BYTES, PIECES_WORKGROUP = 16, 128
local OVER_BLOCKS =
  { count = true, ["scatter coarse"] = true, ["count fine"] = true, ["scatter fine"] = true }

local function tile_bits(job)
  return math.max(dispatch.bits_for(job.tiles), LEAST_TILE_BITS)
end

-- The first level stages a tile id and a place in the block as one word.
local function longest_block(job)
  return 1 << (32 - math.min(tile_bits(job), dispatch.bits_for(MOST_TILES)))
end

local function defaults(job, tune, device)
  local items = tune.items or device.cpu and 8 or 16
  local most = dispatch.workgroup_within(device.cpu and 128 or 512, device.max_workgroup)
  local workgroup = tune.workgroup or math.min(most, longest_block(job) // items)
  local chosen =
    { workgroup = workgroup, items = workgroup * items <= longest_block(job) and items or 8 }
  local keys = 1 << (tile_bits(job) + 1) // 2
  chosen.residents = 2
  if not grouped.scatter_shape(keys, true, chosen, device) then
    chosen.residents = 1
  end
  return chosen
end

-- Sizes that the passes share.
local function layout_of(job, tune)
  local fine_bits = tile_bits(job) // 2
  local layout = {
    block = tune.workgroup * tune.items,
    bits = { FINE_BITS = fine_bits, TILE_BITS = tile_bits(job) },
    fine_keys = 1 << fine_bits,
    buckets = dispatch.divide_up(job.tiles, 1 << fine_bits),
    slab_bits = 32 - fine_bits,
    -- `binned` is free until the last pass.
    ids = grouped.id_bytes(job) <= 4 * job.n and "binned" or "ids",
  }
  layout.blocks = grouped.blocks(job, tune)
  layout.slabs = math.max(dispatch.divide_up(job.n, 1 << layout.slab_bits), 1)
  layout.segments = layout.buckets * layout.slabs
  layout.pieces = job.n // layout.block + layout.segments
  return layout
end

local function coarse_passes(job, layout, shape, tune, device)
  local counting = {
    ids = layout.ids,
    counts = "sizes",
    fine_bits = layout.bits.FINE_BITS,
    slab_bits = layout.slab_bits,
    wave = 1, -- shortened blocks would straddle slabs
  }
  local scatter = {
    name = "scatter coarse",
    shader = "split.comp",
    defines = layout.bits,
    bind = { "grid", layout.ids, "runs", "segment_cursor", "halfway" },
    cost = grouped.scatter_cost(job.n, grouped.id_bytes(job), layout.buckets, layout.block),
  }
  local cutters = dispatch.workgroup_within(PIECES_WORKGROUP, device.max_workgroup)
  local most_buckets = 1 << (layout.bits.TILE_BITS - layout.bits.FINE_BITS)
  return {
    clear(
      { { "sizes", layout.segments }, { "counts", job.tiles }, { "cursor", job.tiles } },
      device
    ),
    grouped.count(job, counting, tune, device),
    {
      name = "scan pieces",
      shader = "pieces.comp",
      defines = {
        WORKGROUP = cutters,
        BUCKETS_EACH = dispatch.divide_up(most_buckets, cutters),
        BLOCK = layout.block,
      },
      groups = dispatch.fold(dispatch.divide_up(layout.pieces, cutters), device),
      bind = { "sizes", "segment_cursor", "pieces" },
      push = { layout.buckets, layout.slabs, layout.pieces },
      cost = { bytes = 8 * layout.segments + PIECE_BYTES * layout.pieces },
    },
    grouped.over_blocks(scatter, shape, job, counting, tune, device),
  }
end

local function fine_passes(job, layout, shape, tune, device)
  local tally = grouped.tally_shape(layout.fine_keys, tune, device)
  local runs = layout.pieces * layout.fine_keys
  return {
    {
      name = "count fine",
      shader = "count_fine.comp",
      defines = dispatch.merge(tally.defines, layout.bits),
      subgroup = tally.subgroup,
      groups = dispatch.fold(layout.pieces, device),
      bind = { "pieces", "halfway", "counts", "runs" },
      push = { layout.pieces },
      cost = { bytes = 4 * job.n + 4 * runs, atomics = runs, addresses = job.tiles },
    },
    {
      name = "scatter fine",
      shader = "scatter.comp",
      defines = dispatch.merge(shape.defines, layout.bits),
      subgroup = shape.subgroup,
      groups = dispatch.fold(layout.pieces, device),
      bind = { "pieces", "halfway", "runs", "counts", "starts", "cursor", "binned" },
      push = { layout.pieces, job.tiles, layout.slab_bits },
      cost = grouped.scatter_cost(job.n, 4 * job.n, layout.fine_keys, layout.block),
    },
  }
end

local function plan(job, tune, device)
  local layout = layout_of(job, tune)
  if job.tiles > MOST_TILES then
    return nil, "takes at most 1M tiles"
  elseif layout.block > longest_block(job) or not dispatch.is_power_of_two(layout.block) then
    return nil,
      ("workgroup times items must be a power of two, up to %d"):format(longest_block(job))
  end
  local coarse, why = grouped.scatter_shape(layout.buckets, false, tune, device)
  local fine, fine_why = grouped.scatter_shape(layout.fine_keys, true, tune, device)
  if not coarse or not fine then
    return nil, why or fine_why
  end
  local runs = math.max(layout.blocks * layout.buckets, layout.pieces * layout.fine_keys)
  local planned = {
    scratch = {
      ids = layout.ids == "ids" and grouped.id_bytes(job) or nil,
      halfway = 4 * job.n,
      runs = 4 * runs,
      cursor = 4 * job.tiles,
      sizes = 4 * layout.segments,
      segment_cursor = 4 * layout.segments,
      pieces = PIECE_BYTES * layout.pieces,
    },
    passes = dispatch.append(
      coarse_passes(job, layout, coarse, tune, device),
      fine_passes(job, layout, fine, tune, device)
    ),
  }
  return launch(planned, job, {
    block = "grid",
    passes = OVER_BLOCKS,
    features = layout.block,
    extra = layout.segments,
  }, device)
end

return {
  summary = "Groups by the tile id's high bits and then by its low ones; up to 1M tiles",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = {
    workgroup = dispatch.workgroups(512),
    items = { 16, 8, 32 },
    residents = { 2, 1 }, -- as in bin/staged
  },
  defaults = defaults,
  plan = plan,
}
