/* bin-boxes: lists each box in every tile that it touches. */
#include "problem/boxes.h"

enum { GRID, BOXES };

static const Axis AXIS_BOX = {"box",
                              AXIS_IS_NUMBER,
                              "0.5",
                              "the side of a box, in tiles",
                              .most = MOST_TILES,
                              .edges = "0,3,40"};

static MadeBox make_square(const BoxMaker *maker, Point centre) {
    (void)centre;
    return (MadeBox){.width = maker->scale, .height = maker->scale};
}

static BoxMaker maker_for(const Job *job) {
    return (BoxMaker){make_square, job, job_value(job, &AXIS_BOX)};
}

static bool shape(Scene *scene, Error *err) {
    BoxMaker maker = maker_for(&scene->job);
    scene_input(scene, "boxes", scene->features, sizeof(Box));
    return boxes_shape(scene, &maker, err);
}

static bool fill(Scene *scene, Error *err) {
    BoxMaker maker = maker_for(&scene->job);
    return boxes_fill(scene, &maker, scene->buffers[BOXES].data, NULL, err);
}

static bool expect(Scene *scene, Error *err) {
    return boxes_expect(scene, scene->buffers[BOXES].data, NULL, err);
}

const Problem PROBLEM_BIN_BOXES = {
    .name = "bin-boxes",
    .summary = "List each box in every tile that it touches",
    .axes = AXES(&AXIS_N, &AXIS_TILES, &AXIS_DATASET, &AXIS_ORDER, &AXIS_BOX, &AXIS_MAX_ENTRIES),
    .block = &GRID_BLOCK,
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = boxes_check,
};
