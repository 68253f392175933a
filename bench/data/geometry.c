#include "data/geometry.h"

#include <math.h>

static float inverse_size(float min, float max, uint32_t cells) {
    float inverse = (float)((double)cells / ((double)max - (double)min));
    return isnormal(inverse) ? inverse : (float)cells;
}

Grid grid_over(Box bounds, uint32_t cols, uint32_t rows, uint32_t n) {
    return (Grid){.origin = bounds.min,
                  .inv_size = {inverse_size(bounds.min.x, bounds.max.x, cols),
                               inverse_size(bounds.min.y, bounds.max.y, rows)},
                  .cols = cols,
                  .rows = rows,
                  .n = n};
}

/* The nearest float at or beyond `exact`, in the direction of `side`, which is 1 or -1. */
static double round_towards(double exact, float side) {
    float nearest = (float)exact;
    return ((double)nearest - exact) * side < 0 ? nextafterf(nearest, side * INFINITY) : nearest;
}

static uint32_t extreme_cell(double value, double origin, double inv_size, uint32_t cells,
                             float side) {
    double plain = round_towards(round_towards(value - origin, side) * inv_size, side);
    double fused = round_towards(value * inv_size - round_towards(origin * inv_size, -side), side);
    return grid_cell((float)(side > 0 ? fmax(plain, fused) : fmin(plain, fused)), 0, 1, cells);
}

CellRange grid_cell_range(float value, float origin, float inv_size, uint32_t cells) {
    if (isnan(value))
        return (CellRange){0, cells - 1};
    return (CellRange){extreme_cell(value, origin, inv_size, cells, -1),
                       extreme_cell(value, origin, inv_size, cells, 1)};
}

bool grid_allows(const Grid *grid, Point point, uint32_t tile) {
    if (grid_tile(grid, point) == tile || isnan(point.x) || isnan(point.y))
        return true;
    CellRange cols = grid_cell_range(point.x, grid->origin.x, grid->inv_size.x, grid->cols);
    CellRange rows = grid_cell_range(point.y, grid->origin.y, grid->inv_size.y, grid->rows);
    uint32_t col = tile % grid->cols, row = tile / grid->cols;
    return col >= cols.first && col <= cols.last && row >= rows.first && row <= rows.last;
}
