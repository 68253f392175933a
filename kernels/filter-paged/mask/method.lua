-- 1. mark      read 20 bytes a feature; write a bit for each, and a count for each block
-- 2. offsets   only where there are many blocks: sum their counts
-- 3. expand    read a bit a feature, and write 4 bytes a survivor that fits
-- 4. detect    dispatch the next pass if the total is more than the room
-- 5. overflow  read the bits again, and write 4 bytes for each of the rest
local features = use("select/features").boxes_and_attrs
local mask = use("select/mask")
local paged = use("select/paged")

return {
  summary = "As mask; the bits that did not fit are expanded into the overflow",
  atomics = "none",
  ordered = true,
  dynamic = true,
  tunables = mask.tunables(features),
  defaults = mask.defaults(features),
  plan = paged.mask(features),
}
