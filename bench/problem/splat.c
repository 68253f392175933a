/* splat: lists each splat in every tile that its box touches, from near to far. */
#include "problem/boxes.h"

#include "base/hash.h"

#include <float.h>
#include <math.h>

enum { GRID, BOXES, DEPTHS };

#define FARTHEST 100.0
/* The mean side of the farthest splats, in tiles, in a scene of up to COARSE_SCENE. */
#define COARSE_SIDE 0.68
#define COARSE_SCENE MIB

static const Axis AXIS_SCALE = {"scale",
                                AXIS_IS_NUMBER,
                                "1",
                                "multiplies the splats' sides; 1 suits 120x68 tiles, and 2 240x135",
                                .most = MOST_TILES,
                                .edges = "0,20"};

static float awkward_depth(uint64_t bits, float depth) {
    const float choices[] = {0.0F,   -0.0F, FLT_TRUE_MIN, 1.0F,      1.0F + FLT_EPSILON,
                             -depth, NAN,   INFINITY,     -INFINITY, -NAN,
                             FLT_MAX};
    size_t choice = bits % (3 * COUNT_OF(choices));
    return choice < COUNT_OF(choices) ? choices[choice] : depth;
}

/* Splats of uneven size lie evenly over the ground before a camera. Perspective makes the long
 * tail: the nearest are few, and cover much of the screen. */
static MadeBox make_splat(const BoxMaker *maker, Point centre) {
    uint64_t place;
    memcpy(&place, &centre, sizeof place);
    uint64_t bits = random_at(maker->job->seed, place), more = random_at(bits, 0);
    double distance = sqrt(1.0 - random_unit(bits));
    double size = random_unit(bits >> 32), stretch = 0.5 + random_unit(more);
    double side = maker->scale * 3 * size * size / distance;
    float depth = (float)(FARTHEST * distance);
    bool is_awkward = maker->job->dataset->kind == DATASET_EDGES;
    return (MadeBox){side * stretch, side * (2 - stretch),
                     is_awkward ? awkward_depth(more >> 32, depth) : depth};
}

/* A scene with more splats has finer ones. The power of 3/4 is made of square roots, which every
 * machine rounds alike. */
static BoxMaker maker_for(const Job *job) {
    double root = sqrt((double)COARSE_SCENE / (double)MAX(job->n, COARSE_SCENE));
    return (BoxMaker){make_splat, job,
                      job_value(job, &AXIS_SCALE) * COARSE_SIDE * root * sqrt(root)};
}

static bool shape(Scene *scene, Error *err) {
    BoxMaker maker = maker_for(&scene->job);
    scene_input(scene, "boxes", scene->features, sizeof(Box));
    scene_input(scene, "depths", scene->features, sizeof(float));
    return boxes_shape(scene, &maker, err);
}

static bool fill(Scene *scene, Error *err) {
    BoxMaker maker = maker_for(&scene->job);
    return boxes_fill(scene, &maker, scene->buffers[BOXES].data, scene->buffers[DEPTHS].data, err);
}

static bool expect(Scene *scene, Error *err) {
    return boxes_expect(scene, scene->buffers[BOXES].data, scene->buffers[DEPTHS].data, err);
}

const Problem PROBLEM_SPLAT = {
    .name = "splat",
    .summary = "List each splat in every tile that it touches, from near to far",
    .axes = AXES(&AXIS_N, &AXIS_TILES, &AXIS_DATASET, &AXIS_ORDER, &AXIS_SCALE, &AXIS_MAX_ENTRIES),
    .block = &GRID_BLOCK,
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = boxes_check,
};
