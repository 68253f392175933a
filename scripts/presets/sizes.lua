-- Each problem's fastest method from 1K up to 64M, on generated data and each --data set
--
-- No default was tuned on this grid. The host takes seconds to make and check the largest inputs,
-- and longer to pass them to a browser, so few rows have them. `-a n=64M` gives every method
-- that size.
local GRID = "53x31"
local GENERATED = { "uniform", "clustered" }
local DATASETS = { "uniform", "clustered", table.unpack(data) }

local entries = {}

local function add(job, n, datasets)
  local axes = { n = n, dataset = datasets, tiles = job.tiles }
  entries[#entries + 1] = { problem = job[1], methods = job[2], axes = axes }
end

local function add_small(job)
  add(job, { "1K", "100K" }, DATASETS)
end

local function add_large(job)
  if not device.cpu then
    add(job, "4M", DATASETS)
  end
  if not device.cpu and (job.largest or not device.browser) then
    add(job, "13M", device.browser and "clustered" or GENERATED)
  end
end

local function add_largest(job)
  if job.largest and not device.cpu and not device.browser then
    add(job, "64M", "uniform")
  end
end

for _, job in ipairs({
  { "bin", { "staged", "stable" }, tiles = GRID, largest = true },
  { "bin-boxes", { "anchored" }, tiles = GRID },
  { "splat", { "depth-first" }, tiles = GRID },
  { "density", { "adaptive" }, tiles = GRID },
  { "filter", { "private" }, largest = true },
  { "filter-polygon", { "cells" } },
  { "compact", { "private" } },
  { "cull", { "balanced" }, tiles = GRID },
  { "frame", { "staged" }, tiles = GRID },
}) do
  add_small(job)
  add_large(job)
  add_largest(job)
end
add_small({ "sort", { "lists" } })
add_large({ "sort", { "buckets" }, largest = true })
add_largest({ "sort", { "onesweep" }, largest = true })
return entries
