-- Groups the boxes by their first tile, as bin/staged groups points, and only then makes entries.
-- It takes as many tiles as shared memory has counters for, and is at its best where most boxes are
-- under eight tiles a side.
--
-- 1. reset   zero the counts
-- 2. count   read 16 bytes a box, save its first tile and size in 3, and list each block's runs
-- 3. table   sum the boxes' corners to the counts and starts, and cut the work into chunks
-- 4. group   read 3 bytes a box, and write 4, in runs
-- 5. expand  read 4 bytes a box, and write 4 an entry
local clear = use("clear")
local dispatch = use("dispatch")
local grouped = use("bin/grouped")

local RECORD_BITS = 26 -- what a size leaves of a word: for an index, or a place and an anchor
local WORKGROUP, ITEMS, RESIDENTS = 512, 32, 2
local EXPANDERS, EXPANDS = 256, 8 -- invocations that make entries, and the boxes of each
local WAVE = 128

local function anchor_bits(job)
  return dispatch.bits_for(job.tiles)
end

local function defaults(job, tune, device)
  local workgroup = tune.workgroup
    or dispatch.workgroup_within(device.cpu and 128 or WORKGROUP, device.max_workgroup)
  local wanted = dispatch.round_up(dispatch.divide_up(job.n, WAVE * workgroup), 8)
  local longest = 1 << math.max(RECORD_BITS - anchor_bits(job), 0)
  local most = math.min(device.cpu and 8 or ITEMS, longest // workgroup // 8 * 8)
  local chosen = {
    workgroup = workgroup,
    items = tune.items or math.max(math.min(wanted, most), 8),
    residents = RESIDENTS,
    expanders = dispatch.workgroup_within(device.cpu and 64 or EXPANDERS, device.max_workgroup),
  }
  local shape = grouped.scatter_shape(job.tiles, false, chosen, device)
  if not shape or shape.room < shape.defines.KEYS then
    chosen.residents = 1
  end
  return chosen
end

local function objection(job, tune, device)
  local chunk = tune.expanders * tune.expands
  local loops = math.max(job.n // chunk + job.tiles, 2 * chunk * (job.tiles // tune.expanders + 2))
  local counters, scan = 8 * dispatch.power_of_two_above(job.tiles), 5 * tune.workgroup
  if job.n > 1 << RECORD_BITS then
    return "takes at most 64M boxes"
  elseif counters + scan > device.max_shared_bytes then
    return "shared memory does not hold two counters for each tile"
  elseif dispatch.bits_for(tune.workgroup * tune.items) + anchor_bits(job) > RECORD_BITS then
    return "the block is too long for so many tiles"
  elseif loops >= device.max_iterations then
    return "crowded or large boxes would pass the device's limit on loops"
  end
  return nil
end

local function plan(job, tune, device)
  local shape, why = grouped.scatter_shape(job.tiles, false, tune, device)
  why = objection(job, tune, device) or why
  if why then
    return nil, why
  end
  local tally = grouped.tally_shape(job.tiles, tune, device)
  local blocks, chunk = grouped.blocks(job, tune), tune.expanders * tune.expands
  local chunks = job.n // chunk + math.min(job.tiles, math.max(job.n, 1))
  local size_bytes = grouped.id_bytes({ n = job.n, tiles = 1 })
  local saved_bytes = grouped.id_bytes(job) + size_bytes
  local spread = { wave = WAVE }
  local count = {
    name = "count",
    shader = "count.comp",
    bind = { "grid", "boxes", "ids", "sizes", "anchored", "corners", "runs" },
    cost = {
      bytes = 16 * job.n + saved_bytes + 4 * blocks * job.tiles,
      atomics = 2 * blocks * job.tiles,
      addresses = 2 * job.tiles,
    },
  }
  local group = {
    name = "group",
    shader = "group.comp",
    defines = { ANCHOR_BITS = anchor_bits(job) },
    bind = { "grid", "ids", "sizes", "runs", "anchored", "records" },
    cost = grouped.scatter_cost(job.n, saved_bytes, job.tiles, tune.workgroup * tune.items),
  }
  return {
    scratch = {
      ids = grouped.id_bytes(job),
      sizes = size_bytes,
      runs = 4 * blocks * job.tiles,
      anchored = 4 * job.tiles,
      corners = 4 * job.tiles,
      work = 12 * chunks,
      records = 4 * job.n,
    },
    passes = {
      clear({ { "anchored", job.tiles }, { "corners", job.tiles } }, device),
      grouped.over_blocks(count, tally, job, spread, tune, device),
      {
        name = "table",
        shader = "table.comp",
        defines = dispatch.merge(tally.defines, { CHUNK = chunk, TILE_BITS = anchor_bits(job) }),
        subgroup = tally.subgroup,
        groups = 1,
        bind = { "grid", "anchored", "corners", "counts", "starts", "work" },
        push = { job.n, job.tiles, chunks },
      },
      grouped.over_blocks(group, shape, job, spread, tune, device),
      {
        name = "expand",
        shader = "expand.comp",
        defines = { WORKGROUP = tune.expanders, ITEMS = tune.expands },
        groups = dispatch.fold(chunks, device),
        bind = { "grid", "boxes", "work", "records", "corners", "binned" },
        push = { job.n, job.tiles, chunks, job.capacity },
        cost = { bytes = 4 * job.n + 4 * job.capacity },
      },
    },
  }
end

return {
  summary = "Groups boxes by first tile, then writes their entries in runs; up to 4,096 tiles",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = {
    workgroup = dispatch.workgroups(WORKGROUP),
    items = { ITEMS, 8, 16 },
    residents = { RESIDENTS, 1 },
    expanders = { EXPANDERS, 64, 128 },
    expands = { EXPANDS, 4 },
  },
  defaults = defaults,
  plan = plan,
}
