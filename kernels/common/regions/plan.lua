-- Bins boxes in order, in two levels: into regions of a few dozen tiles, then into tiles. Each level
-- has so few cells that a block of boxes leaves in long runs. A record is one box in one region.
--
-- 1. count regions  read 16 bytes a box, and write its rectangle of tiles in 4
-- 2. plan lists     place each region's list and each block's run in it; cut the lists into chunks
-- 3. fill regions   read 4 bytes a box, and write 8 a record
-- 4. count tiles    read 4 bytes a record
-- 5. sum tiles      sum the chunks' counts in each tile
-- 6. scan           counts to starts
-- 7. fill tiles     read 8 bytes a record, and write 4 an entry
local dispatch = use("dispatch")
local scan = use("scan")

local regions = {}

local MOST_TILES = 32768 -- as in boxes/rectangle.glsl
local PACK_ITEMS = 4
local FEWEST_CHUNKS = 4 -- of a region that has no list

regions.tunables = {
  workgroup = dispatch.workgroups(512),
  items = { 4, 2, 8, 16 },
  residents = { 2, 1, 4 },
  words = { 4, 1, 2 },
  keeps = { 1, 0 },
  region = { 64, 32, 128 },
  c_workgroup = { 512 },
  c_items = { 4 },
  c_residents = { 2 },
  c_words = { 4 },
  c_keeps = { 1 },
  counters = { 256 },
  sums = { 512 },
  spans = { 1024 },
  packs = { 0 },
}

function regions.defaults(_, tune, device)
  if device.cpu or device.max_shared_bytes < 32768 or device.max_workgroup < 512 then
    local workgroup = tune.workgroup or dispatch.workgroup_within(device.cpu and 128 or 256, device.max_workgroup)
    return { workgroup = workgroup, residents = 1, c_workgroup = workgroup, c_residents = 1 }
  end
  return {}
end

-- A pass's subgroup size, if it can have one, and the shared words of workgroup_scan.glsl.
local function scanning(workgroup, device)
  local subgroup = dispatch.subgroup_size({ workgroup = workgroup }, device)
  return subgroup, subgroup and workgroup // subgroup or workgroup + workgroup // 4
end

-- The defines of a level's two shaders, or nil and why not.
local function level(tune, lines, cells, counters, device)
  local workgroup, block = tune.workgroup, tune.workgroup * tune.items
  if not dispatch.is_power_of_two(block) or tune.items > 32 or block < 128 then
    return nil, "needs powers of two: at most 32 items, and at least 128 in a block"
  end
  local _, scan_words = scanning(workgroup, device)
  local kept = tune.keeps * block
  local taken = (lines + 2) * block // 32 + cells + 32 * tune.words // tune.items + scan_words + 16
  local stage = dispatch.shared_budget(tune.residents, device) // 4 - taken
  if stage < math.max(block, kept + workgroup) then
    return nil, "a block of so many boxes does not fit in shared memory"
  end
  local shared = { LINES = lines, CELLS = cells }
  counters = math.max(math.min(counters, workgroup), block // 32)
  return {
    block = block,
    count = dispatch.merge(shared, { WORKGROUP = counters, ITEMS = block // counters, STAGE = block }),
    fill = dispatch.merge(shared, {
      WORKGROUP = workgroup,
      ITEMS = tune.items,
      WORDS = tune.words,
      KEEPS = tune.keeps,
      KEPT = kept,
      STAGE = stage // 32 * 32,
    }),
  }
end

-- The lines that let the regions of a grid twice as wide as it is tall fit one window.
local function coarse_lines(tiles, columns, rows)
  return math.ceil(math.sqrt(2 * tiles) / columns) + math.ceil(math.sqrt(tiles / 2) / rows) + 1
end

-- Adds passes and scratch to `plan` and returns it, or returns nil and why not. `order` is optional:
-- a buffer that lists the boxes in the order that each tile is to have them.
function regions.add(plan, job, order, tune, device)
  if job.tiles > MOST_TILES then
    return nil, ("takes at most %d tiles"):format(MOST_TILES)
  end
  local rows = 1 << dispatch.bits_for(tune.region) // 2
  local columns = tune.region // rows
  local lines = coarse_lines(job.tiles, columns, rows)
  local coarse_tune = {
    workgroup = tune.c_workgroup, items = tune.c_items, residents = tune.c_residents,
    words = tune.c_words, keeps = tune.c_keeps,
  }
  local coarse, why = level(coarse_tune, lines, lines * lines // 4, tune.counters, device)
  local fine, why_fine = level(tune, columns + rows, tune.region, tune.counters, device)
  if not (coarse and fine) then
    return nil, why or why_fine
  end

  local most_regions = dispatch.divide_up(job.tiles, rows)
  local usual_regions = math.min(lines * lines // 4, most_regions)
  local blocks = math.min(math.max(dispatch.divide_up(job.n, coarse.block), 1), tune.spans)
  local packs = order and tune.packs == 1
  local records = math.max(job.capacity, job.n + job.n // 2, 1)
  records = math.max(math.min(records, device.max_binding_bytes // 4 - job.n), 1)
  local longest = dispatch.round_up(job.n // FEWEST_CHUNKS + 1, fine.block)
  local chunks = records // fine.block + most_regions * math.max(dispatch.divide_up(job.n, longest), 1)
  local chunk_groups = math.min(chunks, 2 * math.min(job.n // fine.block, tune.spans) + usual_regions)
  local usual_records = math.min(records, job.n + job.capacity // 16)
  local sums = math.max(dispatch.workgroup_within(device.cpu and 128 or tune.sums, device.max_workgroup), tune.region)

  local function add(name, defines, groups, bind, bytes)
    local subgroup = scanning(defines.WORKGROUP, device)
    local uses_scan = name:find("fill") or name:find("plan")
    subgroup = uses_scan and subgroup or nil
    table.insert(plan.passes, {
      name = name,
      shader = "regions/" .. name:gsub(" ", "_") .. ".comp",
      defines = dispatch.merge(defines, {
        REGION_COLUMNS = columns,
        REGION_ROWS = rows,
        HAS_ORDER = order ~= nil,
        SUBGROUP = subgroup,
 BOX_BLOCK = coarse.block, RECORD_BLOCK = fine.block, PACKS = name == "count regions" and packs or nil,
      }),
      subgroup = subgroup,
      groups = dispatch.fold(groups, device),
      bind = { "grid", table.unpack(bind) },
      push = { job.n, job.tiles, job.capacity, records, chunks, longest, chunk_groups, tune.spans },
      cost = { bytes = bytes },
    })
  end
  local scratch = plan.scratch
  scratch.rectangles, scratch.indices = 4 * (job.n + records), 4 * records
  scratch.runs, scratch.taken = 4 * most_regions * blocks, 8
  scratch.lists, scratch.work = 8 * most_regions, 12 * chunks
  scratch.shares, scratch.earlier = 4 * tune.region * chunks, 4 * tune.region * chunks
  local table_bytes = 4 * tune.region * chunk_groups
  if packs then
    scratch.unordered = 4 * job.n
    local workgroup = dispatch.workgroup_within(256, device.max_workgroup)
    local groups = dispatch.divide_up(job.n, workgroup * PACK_ITEMS)
    add("pack", { WORKGROUP = workgroup, ITEMS = PACK_ITEMS }, groups, { "boxes", "unordered" }, 20 * job.n)
  end
  add("count regions", coarse.count, blocks, { "rectangles", "runs", "taken", packs and "unordered" or "boxes", order }, (order and 12 or 20) * job.n)
  add("plan lists", { WORKGROUP = sums }, most_regions, { "runs", "taken", "lists", "work" }, 8 * usual_regions * blocks)
  add("fill regions", coarse.fill, blocks, { "rectangles", "runs", "indices", order }, (order and 8 or 4) * job.n + 8 * usual_records)
  add("count tiles", fine.count, chunk_groups, { "rectangles", "taken", "work", "shares" }, 4 * usual_records)
  add("sum tiles", { WORKGROUP = sums }, most_regions, { "lists", "shares", "earlier", "counts" }, 2 * table_bytes)
  scan.add(plan, { input = "counts", output = "starts", count = job.tiles }, device)
  add("fill tiles", fine.fill, chunk_groups, { "rectangles", "taken", "work", "earlier", "starts", "indices", "binned", order }, 8 * usual_records + 4 * job.capacity)
  return plan
end

return regions
