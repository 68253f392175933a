/* Points, boxes and the tile grid, laid out as the shaders see them. All pure. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    float x, y;
} Point;

typedef struct {
    Point min, max;
} Box;

typedef struct {
    Point origin, inv_size;
    uint32_t cols, rows, n, padding;
} Grid;

/* Edges count as inside, and a NaN meets nothing. */
static inline bool boxes_meet(Box a, Box b) {
    return (a.min.x <= b.max.x) & (a.max.x >= b.min.x) & (a.min.y <= b.max.y) &
           (a.max.y >= b.min.y);
}

static inline bool box_holds(Box box, Point point) {
    return boxes_meet(box, (Box){point, point});
}

static inline uint32_t grid_cell(float value, float origin, float inv_size, uint32_t cells) {
    float cell = (value - origin) * inv_size;
    if (!(cell > 0))
        return 0;
    return cell < (float)cells ? (uint32_t)cell : cells - 1;
}

static inline uint32_t grid_column(const Grid *grid, float x) {
    return grid_cell(x, grid->origin.x, grid->inv_size.x, grid->cols);
}

static inline uint32_t grid_row(const Grid *grid, float y) {
    return grid_cell(y, grid->origin.y, grid->inv_size.y, grid->rows);
}

static inline uint32_t grid_tile(const Grid *grid, Point point) {
    return grid_row(grid, point.y) * grid->cols + grid_column(grid, point.x);
}

/* An extent of zero counts as one. */
Grid grid_over(Box bounds, uint32_t cols, uint32_t rows, uint32_t n);

typedef struct {
    uint32_t first, last;
} CellRange;

/* The cells that a conforming device may compute: it may round either way, and may fuse the
 * subtraction into the product. A NaN may go anywhere. */
CellRange grid_cell_range(float value, float origin, float inv_size, uint32_t cells);
bool grid_allows(const Grid *grid, Point point, uint32_t tile);
