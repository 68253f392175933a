-- What each selection reads.
--
--   define   picks the file in features/ that loads and tests a feature
--   arrays   the buffers with an element for each feature, and its bytes; bound from binding 1 up
--   polygon  optional: the buffer of vertices that each feature is tested against
--   items    how many features an invocation of a tuned method takes by default
local BOXES, ATTRS, POINTS = { "boxes", 16 }, { "attrs", 4 }, { "points", 8 }

return {
  boxes_and_attrs = { define = "FEATURES_BOXES_AND_ATTRS", arrays = { BOXES, ATTRS }, items = 8 },
  boxes = { define = "FEATURES_BOXES", arrays = { BOXES }, items = 4 },
  attrs = { define = "FEATURES_ATTRS", arrays = { ATTRS }, items = 4 },
  records = { define = "FEATURES_RECORDS", arrays = { { "records", 32 } }, items = 4 },
  points = { define = "FEATURES_POINTS", arrays = { POINTS }, items = 8 },
  points_in_polygon = {
    define = "FEATURES_POINTS_IN_POLYGON",
    arrays = { POINTS },
    polygon = "polygon",
    items = 4,
  },
}
