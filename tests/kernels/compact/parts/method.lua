-- A right method whose configurations the layer in tests/faults can tell apart.
return {
  summary = "One global atomic per survivor",
  atomics = "global",
  tunables = { part = { 1, 2, 3, 4 }, spare_bytes = { 0 } },
  plan = function(job, tune)
    local pass = {
      name = "part " .. tune.part,
      shader = "part.comp",
      defines = { PART = tune.part },
      groups = (job.n + 63) // 64,
      bind = { "query", "points", "survivors", "total" },
    }
    return { scratch = { spare = tune.spare_bytes }, passes = { { fill = "total" }, pass } }
  end,
}
