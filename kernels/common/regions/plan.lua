-- Bins boxes in order, in two levels: into regions of 8x8 tiles, then into tiles. Each level has so
-- few cells that a block of boxes leaves in long runs. A record is one box in one region.
--
-- 1. count regions  read 16 bytes a box, and write its rectangle of tiles in 4
-- 2. plan lists     place each region's list and the runs in it, and cut the lists into chunks
-- 3. fill regions   read 4 bytes a box, and write 8 a record
-- 4. count tiles    read 8 bytes a record
-- 5. sum tiles      sum the chunks' counts in each tile
-- 6. scan           counts to starts
-- 7. fill tiles     read 8 bytes a record, and write 4 an entry
local dispatch = use("dispatch")
local scan = use("scan")
local shapes = use("regions/shapes")

local MOST_TILES = 32768 -- as in boxes/rectangle.glsl
local SUMMERS = 512 -- invocations for one region
local PACK_ITEMS = 4
local LEADS, BANDS = 8, 4 -- of fill_regions.comp

-- The passes that scan, and so gain from subgroup operations.
local SCANS = { ["plan lists"] = true, ["fill regions"] = true, ["fill tiles"] = true }

local function scratch_for(job, shape, work)
  return {
    rectangles = 4 * job.n,
    records = 8 * work.records,
    runs = 4 * shape.most_regions * work.spans,
    taken = 8,
    lists = 8 * shape.most_regions,
    work = 12 * work.chunks,
    shares = 4 * shapes.REGION_TILES * work.chunks,
  }
end

-- Each is a name, defines, workgroups, the buffers after the grid, and the bytes moved.
local function steps_for(job, order, shape, work, device)
  local summers = dispatch.workgroup_within(device.cpu and 128 or SUMMERS, device.max_workgroup)
  local sums = { WORKGROUP = math.max(summers, shapes.REGION_TILES) }
  local records = math.min(work.records, job.n + job.capacity // 16) -- as a rule
  local leads = order and LEADS or 0
  local ordering = order and 4 * job.n or 0
  return {
    {
      "count regions",
      shape.coarse.count,
      work.spans,
      { "rectangles", "runs", "taken", "boxes", order },
      (shape.has_cargo and 8 or 20) * job.n + ordering,
    },
    {
      "plan lists",
      sums,
      shape.most_regions,
      { "runs", "taken", "lists", "work" },
      8 * (job.tiles // shapes.REGION_TILES + 1) * work.spans,
    },
    {
      "fill regions",
      dispatch.merge(shape.coarse.fill, { LEADS = leads .. "u", BANDS = BANDS .. "u" }),
      work.spans + leads * (BANDS - 1),
      { "rectangles", "runs", "records", order },
      4 * job.n + ordering + 8 * records,
    },
    {
      "count tiles",
      shape.fine.count,
      work.groups,
      { "rectangles", "taken", "work", "records", "shares" },
      8 * records,
    },
    {
      "sum tiles",
      sums,
      shape.most_regions,
      { "lists", "shares", "counts" },
      8 * shapes.REGION_TILES * work.spans,
    },
    {
      "fill tiles",
      shape.fine.fill,
      work.groups,
      { "rectangles", "taken", "work", "records", "shares", "starts", "binned", order },
      8 * records + 4 * job.capacity,
    },
  }
end

-- Adds passes and scratch to `plan` and returns it, or returns nil and why not. `sorted` may have:
--   order  a buffer that lists the boxes in the order that each tile is to have them
--   cargo  a buffer that `plan` sorts into `rectangles`; a new first pass fills it (cargo.glsl)
return function(plan, job, sorted, tune, device)
  if job.tiles > MOST_TILES then
    return nil, ("takes at most %d tiles"):format(MOST_TILES)
  end
  local shape, why = shapes.of(job, tune, device)
  if not shape then
    return nil, why
  end
  local work = shapes.work(job, shape, tune, device)
  if not work then
    return nil, "boxes that cover a long grid would pass the device's limit on loops"
  end
  plan.scratch = dispatch.merge(plan.scratch, scratch_for(job, shape, work))
  local order = sorted.order
  shape.has_cargo = sorted.cargo ~= nil
  local steps = steps_for(job, order, shape, work, device)
  if sorted.cargo then
    local defines = { WORKGROUP = tune.workgroup, ITEMS = PACK_ITEMS }
    local groups = dispatch.divide_up(job.n, tune.workgroup * PACK_ITEMS)
    table.insert(steps, 1, { "pack", defines, groups, { "boxes", sorted.cargo }, 20 * job.n })
  end
  local push = { job.n, job.tiles, job.capacity }
  dispatch.append(push, { work.spans, work.records, work.chunks, work.longest, work.groups })
  for _, step in ipairs(steps) do
    local name, defines, groups, bind, bytes = table.unpack(step)
    local size = { workgroup = defines.WORKGROUP }
    local subgroup = SCANS[name] and dispatch.subgroup_size(size, device)
    if name == "fill tiles" then
      local starts = { input = "counts", output = "starts", count = job.tiles, subgroups = true }
      scan.add(plan, starts, device)
    end
    table.insert(plan.passes, name == "pack" and 1 or #plan.passes + 1, {
      name = name,
      shader = ("regions/%s.comp"):format((name:gsub(" ", "_"))),
      defines = dispatch.merge(defines, {
        BLOCK = shape.block .. "u",
        HAS_ORDER = order ~= nil,
        HAS_CARGO = shape.has_cargo,
        SUBGROUP = subgroup,
      }),
      subgroup = subgroup,
      groups = dispatch.fold(groups, device),
      bind = { "grid", table.unpack(bind) },
      push = push,
      cost = { bytes = bytes },
    })
  end
  return plan
end
