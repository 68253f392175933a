-- Bins the boxes into regions of tiles, and then each region's boxes into its tiles. The passes are
-- those of common/regions/plan.lua: 24 bytes a box, 20 a record and 4 an entry.
local add_regions = use("regions/plan")
local shapes = use("regions/shapes")

return {
  summary = "Into regions and then into tiles, ranked by a bit for each box and written in runs",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  tunables = shapes.tunables,
  defaults = shapes.defaults,
  plan = function(job, tune, device)
    return add_regions({ scratch = {}, passes = {} }, job, {}, tune, device)
  end,
}
