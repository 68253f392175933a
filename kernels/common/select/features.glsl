// What is selected, and by which test. The plan defines one FEATURES_ name, and its file gives
// feature_count(), Feature, load() and keeps(). Under FEATURES_OWN that file is the method's own
// predicate.glsl; see docs/reference/problem-py.md. Only the shaders that include
// block.glsl settle doubts.
#ifndef SELECT_FEATURES_GLSL
#define SELECT_FEATURES_GLSL
#include "dispatch.glsl"
#include "viewport.glsl"

#ifdef FEATURES_OWN
#include "predicate.glsl"
#else
#include "query.glsl"
#endif

#if defined(FEATURES_BOXES_AND_ATTRS)
#include "features/boxes_and_attrs.glsl"
#elif defined(FEATURES_BOXES)
#include "features/boxes.glsl"
#elif defined(FEATURES_ATTRS)
#include "features/attrs.glsl"
#elif defined(FEATURES_RECORDS)
#include "features/records.glsl"
#elif defined(FEATURES_POINTS)
#include "features/points.glsl"
#elif defined(FEATURES_POINTS_IN_POLYGON)
#include "features/points_in_polygon.glsl"
#endif

#endif
