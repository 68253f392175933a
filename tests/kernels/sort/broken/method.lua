return use("faults")({
  ordered = true,
  steps = { "rank" },
  faults = { "none", "not-stable", "top-digit-missing", "values-left-behind" },
  bind = { "keys", "values", "sorted_keys", "sorted_values" },
  plan = function(job, _, pass)
    return { passes = { pass("rank", (job.n + 63) // 64) } }
  end,
})
