// What is selected, and by which test. The plan defines one FEATURES_ name, and its file gives:
//
//   uint feature_count()    how many features this frame has, from the block at binding 0
//   Feature                 what the test needs of one feature
//   Feature load(uint at)   reads it from bindings 1 and 2, which hold the current chunk
//   bool keeps(Feature)     the test
//
// Under FEATURES_OWN that file is predicate.glsl, in the method's own folder.
//
// A test that is slow for a few features can put those off, in the shaders that include block.glsl.
// Its file then defines HAS_DOUBTS, has keeps() fail them, and also gives:
//
//   bool in_doubt(Feature)  whether this is one of them
//   bool settle(uint at)    the slow test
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
