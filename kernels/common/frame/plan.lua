-- The plan of the frame methods that chain indirect dispatches:
-- reset, filter, prepare, count, scan, scatter, centroids.
-- Each brings its own count.comp and scatter.comp, and filter.comp unless it names another shader.
local dispatch = use("dispatch")
local indirect = use("indirect")
local scan = use("scan")

local frame = {}

frame.GRID = { "camera", size = 32 }
frame.QUERY = { "camera", offset = 256, size = 32 }
local TILE_WORKGROUP = 128
local SUM_BYTES, LAUNCH_BYTES = 16, 16

-- For the costs. A plan cannot know how many survive; of evenly spread features, the median frame
-- keeps an eighth.
function frame.survivors(job)
  return job.n // 8
end

local function over_tiles(name, bind, bytes_each, job, device)
  local workgroup = math.min(TILE_WORKGROUP, device.max_workgroup)
  return {
    name = name,
    shader = "frame/" .. name .. ".comp",
    defines = { WORKGROUP = workgroup },
    groups = dispatch.fold(dispatch.divide_up(job.tiles, workgroup), device),
    bind = bind,
    push = { job.n, job.tiles },
    cost = { bytes = bytes_each * job.tiles },
  }
end

local function over_survivors(name, pass, job)
  local shared = { name = name, shader = name .. ".comp", indirect = "launch" }
  return dispatch.merge(shared, { push = { job.n, job.tiles } }, pass)
end

-- `spec` has the method's own fields for the passes `filter`, `count` and `scatter`; the features
-- of one workgroup, as `filter_block` and (for the other two) `block`; and optionally `scratch`.
function frame.plan(job, spec, device)
  local most_groups, why = indirect.most(dispatch.divide_up(job.n, spec.block), device)
  if not most_groups then
    return nil, why
  end
  local filter = {
    name = "filter",
    shader = "filter.comp",
    groups = dispatch.fold(dispatch.divide_up(job.n, spec.filter_block), device),
    bind = { frame.QUERY, "points", "attrs", "survivors", "total" },
  }
  local zeroed = { frame.GRID, "sums", "counts", "total", "launch" }
  local prepare = over_tiles("prepare", zeroed, SUM_BYTES + 4, job, device)
  dispatch.append(prepare.push, { most_groups[1], most_groups[2], spec.block })
  local plan = {
    scratch = dispatch.merge({
      survivors = 4 * job.n,
      launch = LAUNCH_BYTES,
      sums = SUM_BYTES * job.tiles,
      cursor = 4 * job.tiles,
    }, spec.scratch),
    passes = {
      { name = "reset", fill = "total", value = 0 },
      dispatch.merge(filter, spec.filter),
      prepare,
      over_survivors("count", spec.count, job),
    },
  }
  local counts = { input = "counts", output = "starts", copy = "cursor", count = job.tiles }
  scan.add(plan, counts, device)
  local averaged = { frame.GRID, "sums", "counts", "centroids" }
  dispatch.append(plan.passes, {
    over_survivors("scatter", spec.scatter, job),
    over_tiles("centroids", averaged, SUM_BYTES + 12, job, device),
  })
  return plan
end

return frame
