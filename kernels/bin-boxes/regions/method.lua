-- Bins the boxes into regions of tiles, and then each region's boxes into its tiles. The passes are
-- those of common/regions/plan.lua: 24 bytes a box, 20 a record and 4 an entry.
local regions = use("regions/plan")

return {
  summary = "Into regions and then into tiles, ranked by a bit for each box and written in runs",
  atomics = "workgroup",
  ordered = true,
  dynamic = true,
  tunables = regions.tunables,
  defaults = regions.defaults,
  plan = function(job, tune, device)
    return regions.add({ scratch = {}, passes = {} }, job, nil, tune, device)
  end,
}
