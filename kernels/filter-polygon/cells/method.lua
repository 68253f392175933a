-- Indexes the polygon afresh in each frame, so that few points meet any edge (see cells.glsl).
--
-- 1. index   a workgroup for each row of cells: read the edges, and write the row's cells and slabs
-- 2. select  read 8 bytes a feature and write 4 a survivor; one global atomic a workgroup
--
--   side   cells along each side of the polygon's box. More leave fewer points on the boundary
--   slabs  in each row of cells. More leave fewer edges for each of those points
local dispatch = use("dispatch")
local private = use("select/private")

local LEAST_SIDE, SIDE, MOST_SIDE = 16, 256, 1024
local MOST_SLABS = 16
local POINTS_IN_CELL, VERTICES_A_SLAB = 16, 128 -- at least, by default
local INDEX_WORKGROUP, LEAST_INDEX_WORKGROUP, EDGES_IN_FLIGHT = 1024, 64, 4
local EDGE_BYTES, SLAB_BYTES = 16, 8

local FEATURES = {
  define = "FEATURES_OWN",
  block = "query",
  arrays = { { "points", 8 } },
  tables = { "index" },
  items = 8,
  iterations = function(job)
    return job.vertices -- in a slab that has no room for its edges
  end,
}

local function power_of_two_within(wanted, least, most)
  return dispatch.power_of_two_below(math.min(math.max(wanted, least), most))
end

local function defaults(job, given, device)
  return dispatch.merge({
    side = power_of_two_within(math.floor(math.sqrt(job.n / POINTS_IN_CELL)), LEAST_SIDE, SIDE),
    slabs = power_of_two_within(job.vertices // VERTICES_A_SLAB, 1, MOST_SLABS),
  }, private.defaults(FEATURES)(job, given, device))
end

-- The indexing pass, and the bytes of the index; or nil and the reason to decline.
local function index_pass(job, tune, device)
  local wanted = math.max(job.vertices // EDGES_IN_FLIGHT, LEAST_INDEX_WORKGROUP)
  local workgroup = power_of_two_within(wanted, 1, math.min(INDEX_WORKGROUP, device.max_workgroup))
  if tune.side ~= power_of_two_within(tune.side, LEAST_SIDE, MOST_SIDE) then
    return nil, ("side must be a power of two from %d to %d"):format(LEAST_SIDE, MOST_SIDE)
  elseif tune.slabs < 1 or math.max(tune.slabs, tune.side // LEAST_SIDE) > workgroup then
    return nil, ("a row must have from 1 to %d slabs, and words of cells"):format(workgroup)
  end
  -- A row has room for every edge, unless the index would then outgrow the points or a binding.
  local slabs, cell_bytes = tune.side * tune.slabs, tune.side * tune.side // 4
  local most_edges = math.min(job.n, device.max_binding_bytes // (2 * EDGE_BYTES))
  local room = math.min(dispatch.divide_up(job.vertices, tune.slabs), most_edges // slabs)
  local pass = {
    name = "index",
    shader = "index.comp",
    defines = { WORKGROUP = workgroup, SIDE = tune.side, ROW_SLABS = tune.slabs },
    groups = dispatch.fold(tune.side, device),
    push = { job.vertices, room },
    bind = { "query", "polygon", "index", "total" },
    cost = { bytes = cell_bytes + SLAB_BYTES * slabs + 3 * EDGE_BYTES * job.vertices },
  }
  return pass, cell_bytes + SLAB_BYTES * slabs + EDGE_BYTES * (job.vertices + room * slabs)
end

local function plan(job, tune, device)
  local index, bytes = index_pass(job, tune, device)
  if not index then
    return nil, bytes
  end
  local shape = { SIDE = tune.side, ROW_SLABS = tune.slabs }
  local made, why = private.plan(dispatch.merge(FEATURES, { defines = shape }))(job, tune, device)
  if made then
    made.scratch, made.passes[1] = { index = bytes }, index -- in place of the reset
  end
  return made, why
end

return {
  summary = "Look each point up in a grid of the polygon; test only those on its boundary",
  atomics = "workgroup",
  ordered = false,
  dynamic = true,
  tunables = dispatch.merge(private.tunables(FEATURES), {
    side = { SIDE, 64, 512 },
    slabs = { 1, 4, 16 },
  }),
  defaults = defaults,
  plan = plan,
}
