return use("faults")({
  ordered = true,
  steps = { "select" },
  faults = {
    "none", "counter-not-reset", "no-tail-guard", "groups-rounded-down", "wrong-stride",
    "edges-left-out", "class-ignored", "output-too-small", "writes-nothing", "not-ordered",
    "counter-reset-last",
  },
  plan = function(job, fault, pass)
    local room = fault == "output-too-small" and job.n // 4 or math.max(job.n, 1)
    local bind = { "query", "boxes", "attrs", { "survivors", size = 4 * room }, "total" }
    if fault == "counter-reset-last" then
      bind[5] = "counter"
      local publish = { copy = { from = "counter", to = "total" } }
      local passes = { pass("select", 1, bind), publish, { fill = "counter" } }
      return { scratch = { counter = 4 }, passes = passes }
    end
    local reset, select = { fill = "total" }, pass("select", 1, bind)
    local passes = { ["counter-not-reset"] = { select }, ["writes-nothing"] = {} }
    return { passes = passes[fault] or { reset, select } }
  end,
})
