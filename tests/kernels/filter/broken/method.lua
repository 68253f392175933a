return use("faults")({
  ordered = true,
  steps = { "select" },
  faults = {
    "none", "counter-not-reset", "no-tail-guard", "groups-rounded-down", "wrong-stride",
    "edges-left-out", "class-ignored", "output-too-small", "writes-nothing", "not-ordered",
  },
  plan = function(job, fault, pass)
    local room = fault == "output-too-small" and job.n // 4 or math.max(job.n, 1)
    local bind = { "query", "boxes", "attrs", { "survivors", size = 4 * room }, "total" }
    local reset, select = { fill = "total" }, pass("select", 1, bind)
    local passes = { ["counter-not-reset"] = { select }, ["writes-nothing"] = {} }
    return { passes = passes[fault] or { reset, select } }
  end,
})
