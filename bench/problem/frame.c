/* frame: filters points, bins the survivors and finds each tile's centroid, under a viewport that
 * pans and zooms. */
#include "problem/binning.h"
#include "problem/selection.h"
#include "problem/vector.h"

#include "data/generate.h"
#include "platform/thread.h"

#include <float.h>
#include <math.h>

enum { CAMERA, POINTS, ATTRS, TOTAL, STARTS, COUNTS, BINNED, CENTROIDS };
enum { FRAMES = 16, BINDING_ALIGNMENT = 256 };

#define CLASS_SHARE 0.75
/* The viewport's side shrinks by this much a frame, to a sixth of the bounds', and grows back. */
#define ZOOM_STEP 0.8
/* How far a centroid may be off, in tiles, beyond float32's rounding of coordinates. */
#define CENTROID_ACCURACY 0x1p-15

/* Each part can be bound by itself on any device. */
typedef struct {
    Grid grid;
    char padding[BINDING_ALIGNMENT - sizeof(Grid)];
    Query query;
} Camera;

static const BlockLayout CAMERA_BLOCK = {
    .name = "camera",
    .size = sizeof(Camera),
    .counts = {offsetof(Camera, grid.n), offsetof(Camera, query.n)},
    .has_dims = true,
    .dims = offsetof(Camera, grid.cols)};

static bool shape(Scene *scene, Error *err) {
    (void)err;
    scene_input(scene, "points", scene->features, sizeof(Point));
    scene_input(scene, "attrs", scene->features, sizeof(uint32_t));
    scene_output(scene, "total", exactly(1), sizeof(uint32_t));
    scene_output(scene, "starts", scene->tiles, sizeof(uint32_t));
    scene_output(scene, "counts", scene->tiles, sizeof(uint32_t));
    scene_output(scene, "binned", scene->features, sizeof(uint32_t));
    scene_output(scene, "centroids", scene->tiles, sizeof(Point));
    return true;
}

static float between(float from, float to, double share) {
    return (float)(from * (1 - share) + to * share);
}

/* Frame 0 shows all the bounds. The viewport then zooms in and out again while it circles their
 * middle, and never leaves them. */
static Box viewport_at(Box bounds, uint32_t frame) {
    double side = 1, turn = (double)frame / FRAMES;
    for (uint32_t step = 0; step < MIN(frame, FRAMES - frame); step++)
        side *= ZOOM_STEP;
    double left = (1 - side) * (2 + triangle_wave(turn)) / 4;
    double bottom = (1 - side) * (2 + triangle_wave(turn + 0.25)) / 4;
    Point min = bounds.min, max = bounds.max;
    return (Box){{between(min.x, max.x, left), between(min.y, max.y, bottom)},
                 {between(min.x, max.x, left + side), between(min.y, max.y, bottom + side)}};
}

static Features features_of(const Scene *scene) {
    return (Features){.points = scene->buffers[POINTS].data, .attrs = scene->buffers[ATTRS].data};
}

static bool fill(Scene *scene, Error *err) {
    const Job *job = &scene->job;
    Features features = features_of(scene);
    if (!scene_features(scene, CLASS_SHARE, &features, err))
        return false;
    Camera *cameras = scene->block;
    for (uint32_t frame = 0; frame < scene->frames; frame++) {
        Box viewport = viewport_at(features.bounds, frame);
        cameras[frame].grid = grid_over(viewport, job->cols, job->rows, job->n);
        cameras[frame].query = (Query){viewport, CLASS_MASK, .n = job->n};
    }
    return true;
}

/* Made anew for each check, since a selection for every frame would outweigh the input. */
static bool binning_at(const Scene *scene, uint32_t frame, Arena *arena, Selection **selection,
                       Binning *binning, Error *err) {
    const Camera *camera = (const Camera *)scene->block + frame;
    Features features = features_of(scene);
    *selection = selection_create(arena, &camera->query, &features, err);
    if (*selection)
        *binning =
            (Binning){&camera->grid, features.points, (*selection)->verdicts, (*selection)->total};
    return *selection != NULL;
}

/* The time is that of the median frame, so the streaming pass and the survival are too. */
static bool expect(Scene *scene, Error *err) {
    uint32_t totals[FRAMES] = {0};
    for (uint32_t frame = 0; frame < scene->frames; frame++) {
        Arena arena = {0};
        Selection *selection;
        Binning binning = {0};
        bool ok = binning_at(scene, frame, &arena, &selection, &binning, err);
        arena_free(&arena);
        if (!ok)
            return false;
        uint32_t place = frame;
        for (; place && totals[place - 1] > binning.total; place--)
            totals[place] = totals[place - 1];
        totals[place] = binning.total;
    }
    uint64_t median = ((uint64_t)totals[(scene->frames - 1) / 2] + totals[scene->frames / 2]) / 2;
    selection_note_survival(scene, median, BINNED, sizeof(uint32_t));
    scene_tell_fact(scene, "survivors", median);
    return true;
}

/* The bins are right by now, so a tile's points are those that the method itself gave it. */
typedef struct {
    const Binning *binning;
    const Bins *bins;
    const Point *centroids;
    uint32_t first_bad[MOST_SLICES]; /* one more than the tile */
} Centroids;

static Vector mean_of(const Centroids *check, uint32_t tile) {
    const uint32_t *members = check->bins->binned + check->bins->starts[tile];
    uint32_t count = check->bins->counts[tile];
    if (!count)
        return (Vector){0, 0};
    /* Offsets from one of the points keep the sum's own error far below the tolerance. */
    Point base = check->binning->points[members[0]];
    Vector sum = {0, 0};
    for (uint32_t i = 0; i < count; i++) {
        Point point = check->binning->points[members[i]];
        sum = (Vector){sum.x + ((double)point.x - base.x), sum.y + ((double)point.y - base.y)};
    }
    return (Vector){base.x + sum.x / count, base.y + sum.y / count};
}

/* Going to grid units and back takes a difference, a product, a sum and a division (2.5 units in
 * the last place) at up to the grid's extent, and a last sum at the coordinate's own size. */
static double tolerance(double mean, float inv_size, uint32_t cells) {
    return (CENTROID_ACCURACY + 6.0 * FLT_EPSILON * cells) / inv_size + FLT_EPSILON * fabs(mean);
}

static bool is_near(const Centroids *check, uint32_t tile) {
    const Grid *grid = check->binning->grid;
    Vector mean = mean_of(check, tile);
    Point found = check->centroids[tile];
    if (!check->bins->counts[tile])
        return found.x == 0 && found.y == 0;
    return fabs(found.x - mean.x) <= tolerance(mean.x, grid->inv_size.x, grid->cols) &&
           fabs(found.y - mean.y) <= tolerance(mean.y, grid->inv_size.y, grid->rows);
}

/* Slices are of slots, which spreads the work evenly. Each takes the tiles that start in it. */
static void check_slice(void *context, Slice slice) {
    Centroids *check = context;
    const Bins *bins = check->bins;
    uint32_t tiles = check->binning->grid->cols * check->binning->grid->rows;
    uint32_t tile = slice.begin ? binning_tile_holding(bins, tiles, slice.begin - 1) + 1 : 0;
    for (; tile < tiles && bins->starts[tile] < slice.end; tile++)
        if (!is_near(check, tile)) {
            check->first_bad[slice.index] = tile + 1;
            return;
        }
}

static bool check_centroids(Centroids *check, Error *err) {
    parallel_for((uint64_t)check->binning->total + 1, check_slice, check);
    for (unsigned slice = 0; slice < MOST_SLICES; slice++) {
        if (!check->first_bad[slice])
            continue;
        uint32_t tile = check->first_bad[slice] - 1, count = check->bins->counts[tile];
        Vector mean = mean_of(check, tile);
        return FAIL(err, ERROR_WRONG,
                    "centroids[%u] is (%.9g, %.9g), expected (%.9g, %.9g) from its %u points; "
                    "likely cause: %s",
                    tile, check->centroids[tile].x, check->centroids[tile].y, mean.x, mean.y, count,
                    count ? "sums that are not reset between frames, lose points or overflow, or a "
                            "long float32 sum that loses precision"
                          : "an empty tile is not written, or is divided by its count of 0");
    }
    return true;
}

static bool check(const Scene *scene, const Output *output, Error *err) {
    Arena arena = {0};
    Selection *selection;
    Binning binning;
    Bins bins = {output->buffers[STARTS], output->buffers[COUNTS], output->buffers[BINNED],
                 output->ordered};
    Centroids centroids = {&binning, &bins, .centroids = output->buffers[CENTROIDS]};
    bool ok = binning_at(scene, output->frame, &arena, &selection, &binning, err) &&
              selection_check_total(selection, *(const uint32_t *)output->buffers[TOTAL], err) &&
              binning_check(&binning, &bins, err) && check_centroids(&centroids, err);
    arena_free(&arena);
    return ok;
}

const Problem PROBLEM_FRAME = {
    .name = "frame",
    .summary = "Filter, bin and find each tile's centroid, as the viewport pans and zooms",
    .axes = AXES(&AXIS_N, &AXIS_TILES, &AXIS_DATASET, &AXIS_ORDER),
    .block = &CAMERA_BLOCK,
    .frames = FRAMES,
    .shape = shape,
    .fill = fill,
    .expect = expect,
    .check = check,
};
