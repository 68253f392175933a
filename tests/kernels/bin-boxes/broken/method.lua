return use("faults")({
  dynamic = true,
  ordered = true,
  steps = { "list" },
  faults = {
    "none", "bakes-count", "bakes-grid", "count-not-clamped", "cursor-reset-last",
    "counts-what-fits", "miscounts-the-dropped", "drops-the-first",
  },
  bind = { "grid", "boxes", "counts", "starts", "binned", "cursor" },
  plan = function(job, fault, pass)
    assert(not (job.cols or job.rows or job.fullest_tile or job.largest_box))
    local reset, list = { fill = "cursor" }, pass("list", 1)
    local passes = fault == "cursor-reset-last" and { list, reset } or { reset, list }
    return { scratch = { cursor = 4 }, passes = passes }
  end,
})
