-- The clock also covers the host's copy into mapped memory, the submission and the wait.
--
-- 1. boxes  copy 16 bytes a feature of the chunk
-- 2. attrs  copy 4 bytes a feature of the chunk
local function append(name, bytes_each, job)
  local from = { "host_" .. name, size = bytes_each * job.chunk }
  return { name = name, copy = { from = from, to = { name, offset = bytes_each * job.n } } }
end

return {
  summary = "One copy command for each array, to the end of the resident features",
  atomics = "none",
  ordered = true,
  plan = function(job)
    return { passes = { append("boxes", 16, job), append("attrs", 4, job) } }
  end,
}
