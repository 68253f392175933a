-- Every problem and every method once, at its defaults, and over the problem's own main axis
local SURVIVALS = { 0.01, 0.5, 1 }
local SIZES = device.cpu and { "16K", "256K" } or { "64K", "1M", "4M", "16M" }

return {
  { problem = "bin", axes = { tiles = { 1, 16, 1024, 65536, "1M" } } },
  { problem = "bin-boxes", axes = { box = { 0.1, 0.5, 2 } } },
  { problem = "splat", axes = { tiles = "120x68", n = device.cpu and "64K" or { "1M", "6M" } } },
  { problem = "density", axes = { tiles = { 16, 4096, "2M" }, weights = { "none", "u32" } } },
  { problem = "filter", axes = { survival = SURVIVALS } },
  { problem = "compact", axes = { survival = SURVIVALS } },
  { problem = "filter-records", axes = { survival = SURVIVALS } },
  { problem = "filter-polygon", axes = { vertices = { 8, 256 } } },
  { problem = "filter-paged", axes = { capacity = { 0.25, 1 } } },
  { problem = "cull", axes = { survival = SURVIVALS, layers = { 1, 4 } } },
  { problem = "sort", axes = { keys = { "data", "sorted" } } },
  { problem = "sort", axes = { n = "16K" } },
  { problem = "sort", axes = { key_type = "f32", values = "index", key_bits = { 16, 32 } } },
  { problem = "frame" },
  { problem = "upload", axes = { n = SIZES } },
  { problem = "append", axes = { chunk = { "1K", "64K", "1M" } } },
  { problem = "read-count", axes = { n = SIZES } },
  { problem = "read-survivors", axes = { n = SIZES } },
}
