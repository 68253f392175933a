-- What each selection reads. A method with a predicate.glsl of its own writes such a table itself,
-- and passes it to private.lua, mask.lua or plain.lua. See docs/reference/problem-py.md.
local BOXES, ATTRS, POINTS = { "boxes", 16 }, { "attrs", 4 }, { "points", 8 }

local function queried(define, arrays, items)
  return { define = define, block = "query", arrays = arrays, items = items }
end

local in_polygon = queried("FEATURES_POINTS_IN_POLYGON", { POINTS }, 4)
in_polygon.tables = { "polygon" }
function in_polygon.iterations(job)
  return job.vertices
end

return {
  boxes_and_attrs = queried("FEATURES_BOXES_AND_ATTRS", { BOXES, ATTRS }, 8),
  boxes = queried("FEATURES_BOXES", { BOXES }, 4),
  attrs = queried("FEATURES_ATTRS", { ATTRS }, 4),
  records = queried("FEATURES_RECORDS", { { "records", 32 } }, 4),
  points = queried("FEATURES_POINTS", { POINTS }, 8),
  points_in_polygon = in_polygon,
}
