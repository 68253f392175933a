local SIDE = 8 -- a workgroup is a square of tiles

return use("faults")({
  steps = { "cull" },
  faults = { "none", "flat-guard", "last-row-lost", "ranges-overlap", "partial-tiles-skipped" },
  bind = { "view", "tile_bounds", "tile_ranges", "primitives", "survivors", "total" },
  plan = function(job, fault, pass)
    local rows = (job.rows + (fault == "last-row-lost" and 0 or SIDE - 1)) // SIDE
    local cols = (job.cols + SIDE - 1) // SIDE
    return { passes = { { fill = "total" }, pass("cull", { cols, rows }) } }
  end,
})
