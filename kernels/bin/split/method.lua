-- Two levels of grouping, so that runs stay long at any tile count: first into buckets by the high
-- bits of the tile id, and then each bucket by the low bits.
--
-- Between the levels a feature is one word: the low bits above its index. Where both do not fit, the
-- input is cut into slabs, and an index counts from the start of its slab. A segment is one slab's
-- share of one bucket, and a piece is up to one block of a segment.
--
-- 1. reset       zero the counts and the cursors
-- 2. count       read 8 bytes a feature, save its tile id in 2 (in 4 past 65,536 tiles)
-- 3. pieces      scan the segments' sizes, and list the pieces
-- 4. split       read the id, and write 4 bytes to its segment, in runs
-- 5. count fine  read 4 bytes
-- 6. scatter     read 4 bytes and write 4, in runs
local dispatch = use("dispatch")
local grouped = use("bin/grouped")

local COUNT_GROUPS = 256
local MOST_TILES = 1 << 20
local LEAST_FINE_BITS = 4
local PIECE_BYTES, PIECES_WORKGROUP = 16, 128

local function tile_bits(job)
  return math.max(dispatch.bits_for(job.tiles), 2 * LEAST_FINE_BITS)
end

-- The first level stages a tile id and a place in the block as one word.
local function longest_block(job)
  return 1 << (32 - tile_bits(job))
end

local function defaults(job, tune, device)
  local workgroup = math.min(512, device.max_workgroup, longest_block(job) // (tune.items or 16))
  workgroup = tune.workgroup or math.max(workgroup, 32)
  return { workgroup = workgroup, items = workgroup * 16 <= longest_block(job) and 16 or 8 }
end

local function plan(job, tune, device)
  local block = tune.workgroup * tune.items
  if job.tiles > MOST_TILES then
    return nil, "takes at most 1M tiles"
  elseif block > longest_block(job) or not dispatch.is_power_of_two(block) then
    return nil, ("workgroup times items must be a power of two, up to %d"):format(longest_block(job))
  end
  local fine_bits = tile_bits(job) // 2
  local buckets, slab_bits = dispatch.divide_up(job.tiles, 1 << fine_bits), 32 - fine_bits
  local slab = 1 << slab_bits
  local slabs = math.max(dispatch.divide_up(job.n, slab), 1)
  local segments = buckets * slabs
  local pieces = job.n // block + segments
  local coarse, why = grouped.shape(buckets, false, tune, device)
  local fine, fine_why = grouped.shape(1 << fine_bits, true, tune, device)
  if not coarse or not fine then
    return nil, why or fine_why
  end

  local bits = { FINE_BITS = fine_bits, TILE_BITS = tile_bits(job) }
  local counting = { counts = "sizes", groups = COUNT_GROUPS, fine_bits = fine_bits, slab = slab }
  local id_bytes = grouped.id_bytes(job)
  return {
    scratch = {
      ids = id_bytes,
      halfway = 4 * job.n,
      sizes = 4 * segments,
      segment_cursor = 4 * segments,
      pieces = PIECE_BYTES * pieces,
      cursor = 4 * job.tiles,
    },
    passes = {
      grouped.clear({ { "sizes", segments }, { "counts", job.tiles }, { "cursor", job.tiles } }, device),
      grouped.count(job, counting, device),
      {
        name = "scan pieces",
        shader = "pieces.comp",
        defines = {
          WORKGROUP = PIECES_WORKGROUP,
          BUCKETS_EACH = dispatch.divide_up(1 << (tile_bits(job) - fine_bits), PIECES_WORKGROUP),
          BLOCK = block,
        },
        groups = dispatch.fold(dispatch.divide_up(pieces, PIECES_WORKGROUP), device),
        bind = { "sizes", "segment_cursor", "pieces" },
        push = { buckets, slabs, pieces },
        cost = { bytes = 8 * segments + PIECE_BYTES * pieces },
      },
      {
        name = "scatter coarse",
        shader = "split.comp",
        defines = dispatch.merge(coarse.defines, bits, { ID_BITS = grouped.id_bits(job.tiles) }),
        subgroup = coarse.subgroup,
        groups = dispatch.fold(dispatch.divide_up(job.n, block), device),
        bind = { "ids", "segment_cursor", "halfway" },
        push = { job.n, grouped.bundles(job.n) - 1, slabs, slab_bits },
        cost = grouped.cost(job.n, id_bytes, buckets, block),
      },
      {
        name = "count fine",
        shader = "count_fine.comp",
        defines = dispatch.merge(bits, { WORKGROUP = tune.workgroup, KEYS = 1 << fine_bits }),
        groups = dispatch.fold(pieces, device),
        bind = { "pieces", "halfway", "counts" },
        push = { pieces },
        cost = { bytes = 4 * job.n, atomics = pieces << fine_bits, addresses = job.tiles },
      },
      {
        name = "scatter fine",
        shader = "scatter.comp",
        defines = dispatch.merge(fine.defines, bits),
        subgroup = fine.subgroup,
        groups = dispatch.fold(pieces, device),
        bind = { "pieces", "halfway", "counts", "starts", "cursor", "binned" },
        push = { pieces, job.tiles, slab_bits },
        cost = grouped.cost(job.n, 4 * job.n, 1 << fine_bits, block),
      },
    },
  }
end

return {
  summary = "Groups by the tile id's high bits and then by its low ones, for up to 1M tiles",
  atomics = "workgroup",
  ordered = false,
  tunables = { workgroup = dispatch.workgroups(512), items = { 16, 8, 32 }, twice = { 0, 1 } },
  defaults = defaults,
  plan = plan,
}
