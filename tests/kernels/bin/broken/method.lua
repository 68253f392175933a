return use("faults")({
  steps = { "count", "scan", "scatter" },
  faults = {
    "none", "counts-not-reset", "cursor-not-reset", "cursor-reset-late", "previous-table",
    "passes-disagree", "no-clamp", "no-tail-guard", "groups-rounded-down", "last-row-lost",
    "column-major", "column-major-scatter", "ranges-overlap", "writes-nothing", "changes-input",
    "tires",
  },
  bind = { "grid", "points", "counts", "starts", "cursor", "binned", "runs" },
  plan = function(job, fault, pass)
    local groups = (job.n + (fault == "groups-rounded-down" and 0 or 63)) // 64
    local reset, rewind = { fill = "counts" }, { copy = { from = "starts", to = "cursor" } }
    local count, scan, scatter = pass("count", groups), pass("scan", 1), pass("scatter", groups)
    local passes = {
      ["counts-not-reset"] = { count, scan, rewind, scatter },
      ["cursor-not-reset"] = { reset, count, scan, scatter },
      ["cursor-reset-late"] = { reset, count, scan, scatter, rewind },
      ["previous-table"] = { reset, count, rewind, scatter, scan },
      ["writes-nothing"] = {},
    }
    return {
      scratch = { cursor = 4 * job.tiles, runs = 4 },
      passes = passes[fault] or { reset, count, scan, rewind, scatter },
    }
  end,
})
