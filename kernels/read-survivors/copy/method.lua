-- The clock also covers the submission, the wait and the host's copy out of mapped memory.
--
-- 1. survivors  copy 4 bytes a survivor
return {
  summary = "One copy command for the survivors alone, to mapped host memory",
  atomics = "none",
  ordered = true,
  plan = function(job)
    local copy = { from = { "survivors", size = 4 * job.total }, to = "host_survivors" }
    return { passes = { { name = "survivors", copy = copy } } }
  end,
}
