#include "problem/polygon.h"

#include "problem/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { LOBES = 5, MOST_SAMPLES = 1 << 16, SLABS = 1024 };

#define LEAST_RADIUS 0.5
/* At this scale every outline covers the bounds, though not strays far outside them. */
#define LARGEST_SCALE 16.0

static double cross(Vector a, Vector b) {
    return a.x * b.y - a.y * b.x;
}

static Vector lobed_corner(double turn) {
    Vector direction = {triangle_wave(turn + 0.5), triangle_wave(turn + 0.25)};
    double radius = LEAST_RADIUS + (1 - LEAST_RADIUS) * (1 - triangle_wave(turn * LOBES)) / 2;
    double scale = radius / sqrt(direction.x * direction.x + direction.y * direction.y);
    return (Vector){direction.x * scale, direction.y * scale};
}

/* Anticlockwise, and all of it can be seen from the origin. The last vertex is a notch, so that
 * even an outline too coarse for its lobes is not convex. */
static void draw_outline(Vector *outline, uint32_t vertices) {
    uint32_t corners = MAX(vertices - 1, 3);
    for (uint32_t k = 0; k < corners; k++)
        outline[k] = lobed_corner((double)k / corners);
    Vector first = outline[0], last = outline[corners - 1];
    if (corners < vertices)
        outline[corners] = (Vector){(first.x + last.x) / 4, (first.y + last.y) / 4};
}

/* The scale at which the outline passes through `p`. */
static double scale_to_reach(const Vector *outline, uint32_t vertices, Vector p) {
    Vector a = outline[vertices - 1];
    for (uint32_t k = 0; k < vertices; a = outline[k++]) {
        Vector b = outline[k];
        if (cross(a, p) >= 0 && cross(p, b) >= 0)
            return fmin((cross(a, p) + cross(p, b)) / cross(a, b), LARGEST_SCALE);
    }
    return LARGEST_SCALE;
}

static int compare_scales(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* Halfway between the last sample that is wanted and the first that is not. */
static double choose_scale(double *scales, uint32_t samples, double survival) {
    uint32_t wanted = (uint32_t)llround(survival * samples);
    if (wanted == samples)
        return LARGEST_SCALE;
    qsort(scales, samples, sizeof *scales, compare_scales);
    return ((wanted ? scales[wanted - 1] : 0) + scales[wanted]) / 2;
}

void polygon_fit(const Features *features, uint32_t n, double survival, Point *polygon,
                 uint32_t vertices) {
    Box bounds = features->bounds;
    Point inv_size = grid_over(bounds, 2, 2, 0).inv_size;
    Vector centre = {((double)bounds.min.x + bounds.max.x) / 2,
                     ((double)bounds.min.y + bounds.max.y) / 2};
    uint32_t samples = MIN(n, MOST_SAMPLES);
    Vector *outline = allocate(vertices, sizeof *outline);
    double *scales = allocate(MAX(samples, 1), sizeof *scales);
    draw_outline(outline, vertices);
    for (uint32_t i = 0; i < samples; i++) {
        Point point = features->points[(uint64_t)i * n / samples];
        Vector p = {(point.x - centre.x) * inv_size.x, (point.y - centre.y) * inv_size.y};
        scales[i] = scale_to_reach(outline, vertices, p);
    }
    double scale = choose_scale(scales, samples, survival);
    for (uint32_t k = 0; k < vertices; k++)
        polygon[k] = (Point){(float)(centre.x + scale * outline[k].x / inv_size.x),
                             (float)(centre.y + scale * outline[k].y / inv_size.y)};
    free(scales);
    free(outline);
}

Box polygon_bounds(const Point *polygon, uint32_t vertices) {
    Box bounds = {polygon[0], polygon[0]};
    for (const Point *p = polygon; p < polygon + vertices; p++)
        bounds = (Box){{MIN(bounds.min.x, p->x), MIN(bounds.min.y, p->y)},
                       {MAX(bounds.max.x, p->x), MAX(bounds.max.y, p->y)}};
    return bounds;
}

typedef struct {
    Vector from, to;
    Vector slack; /* how far float32 may misplace a point of the edge */
} Edge;

/* A crossing is `from + t * (to - from)`. The product gathers the errors of three differences and
 * a division, which Vulkan allows 2.5 units in the last place; the sum rounds once more. */
static double slack_between(double from, double to) {
    return FLT_EPSILON * (8 * fabs(to - from) + 2 * fmax(fabs(from), fabs(to)));
}

static Edge edge_between(Point a, Point b) {
    return (Edge){{a.x, a.y}, {b.x, b.y}, {slack_between(a.x, b.x), slack_between(a.y, b.y)}};
}

static bool is_between(double value, double a, double b, double slack) {
    return value >= MIN(a, b) - slack && value <= MAX(a, b) + slack;
}

/* Horizontal slabs, each with the edges that reach into it, so that a point meets only a few. */
typedef struct {
    const Point *points;
    Grid slabs;
    uint32_t vertices, counts[SLABS];
    Edge *edges;
    uint16_t *members; /* room for `vertices` in each slab */
} EdgeIndex;

static Verdict judge(const void *context, uint32_t i) {
    const EdgeIndex *index = context;
    Point p = index->points[i];
    if (!isfinite(p.x) || !isfinite(p.y))
        return VERDICT_DROP;
    size_t slab = grid_row(&index->slabs, p.y);
    bool inside = false;
    for (uint32_t k = 0; k < index->counts[slab]; k++) {
        const Edge *edge = &index->edges[index->members[slab * index->vertices + k]];
        Vector from = edge->from, to = edge->to, along = {to.x - from.x, to.y - from.y};
        double side = cross(along, (Vector){p.x - from.x, p.y - from.y});
        if (fabs(side) <= edge->slack.x * fabs(along.y) + edge->slack.y * fabs(along.x) &&
            is_between(p.x, from.x, to.x, edge->slack.x) &&
            is_between(p.y, from.y, to.y, edge->slack.y))
            return VERDICT_EITHER;
        inside ^= ((from.y > p.y) != (to.y > p.y)) & ((side > 0) == (along.y > 0));
    }
    return inside ? VERDICT_KEEP : VERDICT_DROP;
}

Selection *polygon_select(Arena *arena, const Query *query, const Point *polygon,
                          const Point *points, Error *err) {
    uint32_t vertices = query->vertices;
    EdgeIndex index = {.points = points,
                       .slabs = grid_over(query->viewport, 1, SLABS, 0),
                       .vertices = vertices,
                       .edges = allocate(vertices, sizeof(Edge)),
                       .members = allocate((size_t)SLABS * vertices, sizeof(uint16_t))};
    for (uint32_t k = 0; k < vertices; k++) {
        Edge edge = index.edges[k] = edge_between(polygon[k], polygon[(k + 1) % vertices]);
        size_t first = grid_row(&index.slabs, (float)(MIN(edge.from.y, edge.to.y) - edge.slack.y));
        size_t last = grid_row(&index.slabs, (float)(MAX(edge.from.y, edge.to.y) + edge.slack.y));
        for (size_t slab = first; slab <= last; slab++)
            index.members[slab * vertices + index.counts[slab]++] = (uint16_t)k;
    }
    Selection *selection = selection_judge(arena, query->n, judge, &index, err);
    free(index.edges);
    free(index.members);
    return selection;
}
