-- Sorts every entry by tile and depth, as the first splat renderers do. An entry is one splat in
-- one tile. The 64-bit key is sorted in two stable halves, and scratch takes 28 bytes an entry.
--
-- 1. corners, sums, scan  read 16 bytes a splat, for the counts and starts
-- 2. keep                 find the tiles whose entries `binned` has room for
-- 3. sizes, scan          read 16 bytes a splat, for where its entries start
-- 4. expand               write 12 bytes an entry
-- 5. sort                 by depth, for the order alone
-- 6. gather               read 12 bytes an entry, and write 8
-- 7. sort                 by tile, and copy what fits
local counters_for = use("bin/counters")
local dispatch = use("dispatch")
local scan = use("scan")
local sort = use("sort")

local CORNER_ITEMS = 32
local LINES_TOGETHER = 256

local function plan(job, tune, device)
  local workgroup, room = tune.workgroup, job.capacity + job.n
  local line_groups = math.min(LINES_TOGETHER, device.max_groups)
  if 2 * (job.tiles // workgroup) + 4 * (job.tiles // line_groups) >= device.max_iterations then
    return nil, "a long grid would pass the device's limit on loops"
  end
  local planned = {
    scratch = { kept = 32, sizes = 4 * job.n, firsts = 4 * job.n },
    passes = { { name = "reset", fill = "counts", value = 0 } },
  }
  for _, name in ipairs({ "keys", "values", "tiles", "splats", "order" }) do
    planned.scratch[name] = 4 * room
  end
  local function add(name, invocations, bytes, bind, defines)
    table.insert(planned.passes, {
      name = name,
      shader = name .. ".comp",
      defines = dispatch.merge({ WORKGROUP = workgroup }, defines),
      groups = dispatch.fold(dispatch.divide_up(invocations, workgroup), device),
      bind = { "grid", table.unpack(bind) },
      push = { job.n, job.tiles, job.capacity },
      cost = { bytes = bytes },
    })
  end
  local function add_sort(spec)
    local entries = { n = room, count = "kept", keys = "keys" }
    return sort.add(planned, dispatch.merge(entries, spec), device)
  end

  local corners = { ITEMS = CORNER_ITEMS, COUNTERS = counters_for(job, "counters", 4, device) }
  local markers = dispatch.divide_up(job.n, CORNER_ITEMS)
  add("corners", markers, 16 * job.n, { "boxes", "counts" }, corners)
  for axis = 0, 1 do
    add("sum", line_groups * workgroup, 8 * job.tiles, { "counts" }, { AXIS = axis })
  end
  scan.add(planned, { input = "counts", output = "starts", count = job.tiles }, device)
  add("keep", job.tiles, 8 * job.tiles, { "starts", "counts", "kept" })
  add("sizes", job.n, 20 * job.n, { "boxes", "kept", "sizes" })
  local firsts = { name = "scan sizes", input = "sizes", output = "firsts", count = job.n }
  scan.add(planned, firsts, device)
  local expanded = { "boxes", "depths", "kept", "firsts", "keys", "tiles", "splats" }
  add("expand", room, 24 * job.n + 12 * job.capacity, expanded)
  local ok, why = add_sort({ key_type = "f32", sorted_keys = "values", sorted_values = "order" })
  if not ok then
    return nil, why
  end
  add("gather", room, 20 * job.capacity, { "kept", "order", "tiles", "splats", "keys", "values" })
  ok, why = add_sort({
    key_bits = math.max(dispatch.bits_for(job.tiles), 1),
    values = "values",
    sorted_keys = "tiles",
    sorted_values = "splats",
  })
  if job.capacity > 0 then
    local fitting = { "splats", size = 4 * job.capacity }
    table.insert(planned.passes, { name = "copy", copy = { from = fitting, to = "binned" } })
  end
  return ok, why
end

return {
  summary = "Make every entry, and sort them all by tile and depth",
  atomics = "global",
  ordered = true,
  dynamic = true,
  tunables = { workgroup = dispatch.workgroups(256) },
  defaults = dispatch.fit_workgroup(256),
  plan = plan,
}
