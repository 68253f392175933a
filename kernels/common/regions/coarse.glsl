// The first level: a workgroup takes a span of boxes, and its cells are the regions. They fit one
// window unless the grid is very long or tall.
#ifndef REGIONS_COARSE_GLSL
#define REGIONS_COARSE_GLSL
#define CELL REGION
#include "window.glsl"

uint span, span_start, span_end;

// False for a workgroup past the last span.
bool begin_span(uint number) {
    span = number;
    span_start = span * span_length();
    span_end = min(span_start + span_length(), feature_count());
    return span_start < span_end;
}

// Places past the end repeat the last box, so that no load needs a branch.
uint box_of(uint first, uint item) {
    return min(first + place_of(item), span_end - 1u);
}

Window window_at(uvec2 corner) {
    uvec2 dims = region_dims();
    uint columns = min(dims.x, LINES - min(dims.y, LINES / 2u));
    uvec2 size = min(uvec2(columns, LINES - columns), dims - corner);
    return Window(corner, size, size.x * size.y);
}

// Past the last window, one without cells.
Window window_after(Window window) {
    uvec2 end = window.corner + window.size;
    return window_at(end.x < region_dims().x ? uvec2(end.x, window.corner.y) : uvec2(0u, end.y));
}

// Where the table of runs has this span's entry for a cell.
uint run_at(Window window, uint cell) {
    uvec2 place = window.corner + uvec2(cell % window.size.x, cell / window.size.x);
    return (place.y * region_dims().x + place.x) * span_count() + span;
}

#endif
