-- Sorts the splats by depth, and then bins their boxes in that order. No entry is ever sorted.
--
-- 1. pack  read 16 bytes a splat, and write its rectangle of tiles as cargo for the sort
-- 2. sort  the depths, for the order alone; see common/sort.lua
-- 3. the passes of common/regions/plan.lua; the first gathers the boxes too large for cargo
--
-- Where the sort takes no cargo, there is no first pass, and all boxes are gathered.
local add_regions = use("regions/plan")
local dispatch = use("dispatch")
local shapes = use("regions/shapes")
local sort = use("sort")

local function plan(job, tune, device)
  local planned = { scratch = { order = 4 * job.n }, passes = {} }
  local by_depth = {
    n = job.n,
    count = "grid",
    count_word = 6,
    keys = "depths",
    key_type = "f32",
    sorted_values = "order",
  }
  local carrying = dispatch.merge(by_depth, { cargo = "cargo", sorted_cargo = "rectangles" })
  if sort.add(planned, carrying, device) then
    planned.scratch.cargo = 4 * job.n
    return add_regions(planned, job, { order = "order", cargo = "cargo" }, tune, device)
  end
  by_depth.sorted_keys = "rectangles" -- unread, so they borrow a buffer that is filled later
  local sorted, why = sort.add(planned, by_depth, device)
  if not sorted then
    return nil, why
  end
  return add_regions(planned, job, { order = "order" }, tune, device)
end

return {
  summary = "Sort the splats by depth, then bin their boxes in order",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  tunables = shapes.tunables,
  defaults = shapes.defaults,
  plan = plan,
}
