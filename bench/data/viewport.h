/* Fits a viewport to a wanted share of survivors. */
#pragma once

#include "data/features.h"

/* A viewport around the middle of the bounds that the share of `n` features nearest to `survival`
 * meets. It uses the boxes if there are any, else the points, and leaves out features whose
 * attribute fails CLASS_MASK. Its edges touch survivors, so a wrong comparison shows. */
Box viewport_fit(const Features *features, uint32_t n, double survival);
