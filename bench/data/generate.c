#include "data/generate.h"

#include "base/hash.h"

#include <float.h>
#include <math.h>

enum { STREAM_POINT, STREAM_BELL_X, STREAM_BELL_Y, STREAM_CLUSTER, STREAM_BOX, STREAM_ATTR };
enum { CLUSTERS = 64, BACKGROUND_ONE_IN = 16 };

#define LARGEST_HALF_BOX 0x1p-11F

static uint64_t draw(const Generator *generator, unsigned stream, uint64_t index) {
    return random_at(random_at(generator->seed, stream), index);
}

Box generate_bounds(const Generator *generator) {
    if (generator->kind == DATASET_EDGES)
        return (Box){{-3.25F, 10.5F}, {4.75F, 13.7F}};
    return (Box){{0, 0}, {1, 1}};
}

static Point unit_point(uint64_t bits) {
    return (Point){random_unit(bits), random_unit(bits >> 32)};
}

/* The sum of four uniform numbers: bell-shaped, within [-1, 1]. */
static float bell(uint64_t bits) {
    int32_t sum = 0;
    for (unsigned shift = 0; shift < 64; shift += 16)
        sum += (int32_t)(bits >> shift & 0xffff) - 0x8000;
    return (float)sum * 0x1p-17F;
}

/* Towns of uneven size over a thin background. */
static Point clustered_point(const Generator *generator, uint64_t index) {
    uint64_t bits = draw(generator, STREAM_POINT, index);
    if ((bits >> 56) % BACKGROUND_ONE_IN == 0)
        return unit_point(bits);
    uint64_t rank = bits & 0xffff, cluster = rank * rank * rank * CLUSTERS >> 48;
    uint64_t shape = draw(generator, STREAM_CLUSTER, cluster);
    Point place = unit_point(shape);
    float radius = (float)(8 + (shape >> 58)) * 0x1p-10F;
    return (Point){0.125F + 0.75F * place.x + radius * bell(draw(generator, STREAM_BELL_X, index)),
                   0.125F + 0.75F * place.y + radius * bell(draw(generator, STREAM_BELL_Y, index))};
}

static float in_middle_cell(float unit, uint32_t cells) {
    uint32_t middle = cells / 2;
    return ((float)middle + 0.25F + 0.5F * unit) / (float)cells;
}

static float awkward_value(uint64_t bits, float min, float max, uint32_t cells) {
    float size = (max - min) / (float)cells;
    float edge = min + size * (float)((bits >> 32) % (cells + 1));
    float inside = min + (max - min) * random_unit(bits >> 8);
    const float choices[] = {min,
                             max,
                             nextafterf(max, min),
                             min - size,
                             max + size,
                             edge,
                             edge,
                             nextafterf(edge, INFINITY),
                             nextafterf(edge, -INFINITY),
                             INFINITY,
                             -INFINITY,
                             NAN,
                             FLT_MAX,
                             -FLT_MAX,
                             -0.0F,
                             0x1p33F};
    size_t choice = bits % (3 * COUNT_OF(choices));
    return choice < COUNT_OF(choices) ? choices[choice] : inside;
}

Point generate_point(const Generator *generator, uint64_t index) {
    if (generator->kind == DATASET_CLUSTERED)
        return clustered_point(generator, index);
    uint64_t bits = draw(generator, STREAM_POINT, index);
    Point unit = unit_point(bits);
    if (generator->kind == DATASET_HOTSPOT)
        return (Point){in_middle_cell(unit.x, generator->cols),
                       in_middle_cell(unit.y, generator->rows)};
    if (generator->kind != DATASET_EDGES)
        return unit;
    Box bounds = generate_bounds(generator);
    return (Point){awkward_value(bits, bounds.min.x, bounds.max.x, generator->cols),
                   awkward_value(random_at(bits, 0), bounds.min.y, bounds.max.y, generator->rows)};
}

Box generate_box(const Generator *generator, uint64_t index, Point centre) {
    Point unit = unit_point(draw(generator, STREAM_BOX, index));
    Point half = {unit.x * LARGEST_HALF_BOX, unit.y * LARGEST_HALF_BOX};
    return (Box){{centre.x - half.x, centre.y - half.y}, {centre.x + half.x, centre.y + half.y}};
}

/* One of eight class bits, under noise that the mask must hide. */
uint32_t generate_attr(const Generator *generator, uint64_t index) {
    uint64_t bits = draw(generator, STREAM_ATTR, index);
    bool wanted = random_unit(bits) < generator->class_share;
    return ((wanted ? 0x01U : 0x10U) << (bits >> 24 & 3)) | ((uint32_t)(bits >> 32) & ~0xffU);
}
