-- Four 8-bit digits, each in the three passes of common/radix/sort.lua: 20 bytes a pair for each
-- digit, 80 in all. Ranks by ballots where the device has subgroup operations.
local dispatch = use("dispatch")

return use("radix/pairs")({
  summary = "Four passes of 8 bits, ranked by ballots and written in runs",
  bits = 8,
  ballots = true,
  preferred = { workgroup = 512, items = 16 },
  tunables = {
    workgroup = dispatch.default_first(512, { 32, 64, 128, 256, 384, 1024 }),
    items = { 16, 4, 8, 12, 20, 24, 32 },
    subgroup = dispatch.SUBGROUPS,
    ranking = { 1, 2 },
    matching = { 1, 0 },
    spans = { 1024, 512, 2048 },
  },
})
