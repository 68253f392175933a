-- The time is that of a round trip: the submission and the wait.
--
-- 1. total  copy 4 bytes in all
return {
  summary = "One copy command, to mapped host memory",
  atomics = "none",
  ordered = true,
  plan = function()
    return { passes = { { name = "total", copy = { from = "total", to = "host_total" } } } }
  end,
}
