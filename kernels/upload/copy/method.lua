-- The clock also covers the host's copy into mapped memory, the submission and the wait.
--
-- 1. boxes  copy 16 bytes a feature
-- 2. attrs  copy 4 bytes a feature
return {
  summary = "One copy command for each array, from mapped host memory",
  atomics = "none",
  ordered = true,
  plan = function()
    return {
      passes = {
        { name = "boxes", copy = { from = "host_boxes", to = "boxes" } },
        { name = "attrs", copy = { from = "host_attrs", to = "attrs" } },
      },
    }
  end,
}
