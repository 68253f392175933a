#include "data/viewport.h"

#include "data/generate.h"
#include "platform/thread.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Distances are floats from 0 up, which order as their bits do; the wanted one is found a digit at
 * a time. */
enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, TOP_SHIFT = 22 };
#define NEVER UINT32_MAX

typedef struct {
    const Features *features;
    Point centre, scale;
    uint32_t prefix, reach;
    int shift;
    uint32_t counts[MOST_SLICES][DIGITS];
    Box hulls[MOST_SLICES];
} Fit;

static Box box_at(const Features *features, uint64_t i) {
    return features->boxes ? features->boxes[i] : (Box){features->points[i], features->points[i]};
}

static uint32_t distance_bits(const Fit *fit, uint64_t i) {
    Box box = box_at(fit->features, i);
    float x = MAX(box.min.x - fit->centre.x, fit->centre.x - box.max.x) * fit->scale.x;
    float y = MAX(box.min.y - fit->centre.y, fit->centre.y - box.max.y) * fit->scale.y;
    const uint32_t *attrs = fit->features->attrs;
    if (!(x <= FLT_MAX && y <= FLT_MAX) || (attrs && !(attrs[i] & CLASS_MASK)))
        return NEVER;
    float farther = MAX(x, y), distance = MAX(farther, 0.0F);
    uint32_t bits;
    memcpy(&bits, &distance, sizeof bits);
    return bits;
}

static void count_digits(void *context, Slice slice) {
    Fit *fit = context;
    for (uint64_t i = slice.begin; i < slice.end; i++) {
        uint32_t bits = distance_bits(fit, i);
        if (bits != NEVER && bits >> fit->shift >> DIGIT_BITS == fit->prefix)
            fit->counts[slice.index][bits >> fit->shift & (DIGITS - 1)]++;
    }
}

static uint64_t digit_count(const Fit *fit, uint32_t digit) {
    uint64_t count = 0;
    for (unsigned slice = 0; slice < MOST_SLICES; slice++)
        count += fit->counts[slice][digit];
    return count;
}

/* Sets `reach` so that about `wanted` distances lie below it, and returns how many do. */
static uint64_t choose_reach(Fit *fit, uint32_t n, uint64_t wanted) {
    uint64_t below = 0, tied = 0;
    for (fit->shift = TOP_SHIFT; fit->shift >= 0; fit->shift -= DIGIT_BITS) {
        memset(fit->counts, 0, sizeof fit->counts);
        parallel_for(n, count_digits, fit);
        uint32_t digit = 0;
        for (; digit < DIGITS && below + digit_count(fit, digit) < wanted; digit++)
            below += digit_count(fit, digit);
        if (digit == DIGITS) {
            fit->reach = NEVER;
            return below;
        }
        tied = digit_count(fit, digit);
        fit->prefix = fit->prefix << DIGIT_BITS | digit;
    }
    bool with_ties = below + tied - wanted <= wanted - below;
    fit->reach = fit->prefix + with_ties;
    return with_ties ? below + tied : below;
}

static Box stretch_to_meet(Box hull, Box box) {
    return (Box){{MIN(hull.min.x, box.max.x), MIN(hull.min.y, box.max.y)},
                 {MAX(hull.max.x, box.min.x), MAX(hull.max.y, box.min.y)}};
}

static void stretch_hull(void *context, Slice slice) {
    Fit *fit = context;
    Box hull = fit->hulls[slice.index];
    for (uint64_t i = slice.begin; i < slice.end; i++)
        if (distance_bits(fit, i) < fit->reach)
            hull = stretch_to_meet(hull, box_at(fit->features, i));
    fit->hulls[slice.index] = hull;
}

/* A spot beyond every feature's finite corners. */
static Box empty_viewport(const Features *features, uint32_t n) {
    float edge = features->bounds.max.x;
    for (uint32_t i = 0; i < n; i++) {
        float x = box_at(features, i).max.x;
        edge = x > edge && x < FLT_MAX / 4 ? x : edge;
    }
    float beyond = edge + fabsf(edge) + 1;
    return (Box){{beyond, features->bounds.min.y}, {beyond, features->bounds.max.y}};
}

Box viewport_fit(const Features *features, uint32_t n, double survival) {
    Box bounds = features->bounds;
    Fit *fit = allocate(1, sizeof *fit);
    fit->features = features;
    fit->centre = (Point){bounds.min.x / 2 + bounds.max.x / 2, bounds.min.y / 2 + bounds.max.y / 2};
    fit->scale = grid_over(bounds, 1, 1, 0).inv_size;
    uint64_t wanted = (uint64_t)llround(survival * n);
    Box viewport = {fit->centre, fit->centre};
    if (wanted && choose_reach(fit, n, wanted)) {
        for (unsigned slice = 0; slice < MOST_SLICES; slice++)
            fit->hulls[slice] = viewport;
        parallel_for(n, stretch_hull, fit);
        for (unsigned slice = 0; slice < MOST_SLICES; slice++)
            viewport =
                stretch_to_meet(viewport, (Box){fit->hulls[slice].max, fit->hulls[slice].min});
    } else {
        viewport = empty_viewport(features, n);
    }
    free(fit);
    return viewport;
}
