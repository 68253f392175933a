-- 1. mark     read 20 bytes a feature; write a bit for each, and a count for each block
-- 2. offsets  only where there are many blocks: sum their counts
-- 3. expand   read a bit a feature, and write 4 bytes a survivor
local features = use("select/features").boxes_and_attrs
local mask = use("select/mask")

return {
  summary = "Mark survivors in a bit mask, then expand the bits in order",
  atomics = "none",
  ordered = true,
  dynamic = true,
  tunables = mask.tunables(features),
  defaults = mask.defaults(features),
  plan = mask.plan(features),
}
