// The grid block, and the tile of a point.
#pragma once

#include <cstdint>

struct alignas(16) Grid {
    float2 origin;
    float2 inv_size;
    uint2 dims;
    uint32_t n;
};
static_assert(sizeof(Grid) == 32, "the size of the grid buffer");

// The intrinsics are never fused, and fmaxf turns a NaN into 0.
inline __device__ uint32_t cell_of(float position, float origin, float inv_size, uint32_t cells) {
    const float cell = floorf(__fmul_rn(__fsub_rn(position, origin), inv_size));
    // The second clamp matters past 2^24 cells, where the last one may round up as a float.
    return min(static_cast<uint32_t>(fminf(fmaxf(cell, 0.0F), static_cast<float>(cells - 1))),
               cells - 1);
}

inline __device__ uint32_t tile_of(const Grid &grid, float x, float y) {
    return cell_of(y, grid.origin.y, grid.inv_size.y, grid.dims.y) * grid.dims.x +
           cell_of(x, grid.origin.x, grid.inv_size.x, grid.dims.x);
}

// The bits that tell `count` things apart.
inline int bits_for(uint32_t count) {
    int bits = 0;
    while ((uint64_t{1} << bits) < count) {
        ++bits;
    }
    return bits;
}

// Calls make(Key{}) with the narrowest Key that holds a tile.
template <typename Make> auto with_narrowest_key(uint32_t tiles, Make make) {
    if (tiles - 1 <= UINT8_MAX) {
        return make(uint8_t{});
    }
    return tiles - 1 <= UINT16_MAX ? make(uint16_t{}) : make(uint32_t{});
}
