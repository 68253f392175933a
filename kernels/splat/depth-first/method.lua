-- Sorts the splats by depth, and then bins their boxes in that order. No entry is ever sorted.
--
-- 1. sort  the depths, for the order alone; see common/sort.lua
-- 2. pack  read 16 bytes a splat, and write its rectangle of tiles in 4
-- 3. the passes of common/regions/plan.lua, of which the first gathers the rectangles in order
local add_regions = use("regions/plan")
local shapes = use("regions/shapes")
local sort = use("sort")

return {
  summary = "Sort the splats by depth, then bin their boxes in order",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  tunables = shapes.tunables,
  defaults = shapes.defaults,
  plan = function(job, tune, device)
    local plan, why = sort.add({ scratch = { order = 4 * job.n }, passes = {} }, {
      n = job.n,
      count = "grid",
      count_word = 6,
      keys = "depths",
      key_type = "f32",
      sorted_keys = "rectangles", -- unread, so they borrow a buffer that the binning fills later
      sorted_values = "order",
    }, device)
    if not plan then
      return nil, why
    end
    return add_regions(plan, job, "order", tune, device)
  end,
}
