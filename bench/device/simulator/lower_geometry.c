/* Lowers operations on whole vectors and matrices. A matrix lists its columns in turn. */
#include "device/simulator/decoder.h"

enum { MOST_ROWS = 4 };

static Reg add(Decoder *d, Reg a, Reg b) {
    return compute(d, SpvOpFAdd, a, b);
}

static Reg subtract(Decoder *d, Reg a, Reg b) {
    return compute(d, SpvOpFSub, a, b);
}

static Reg times(Decoder *d, Reg a, Reg b) {
    return compute(d, SpvOpFMul, a, b);
}

static Reg real_like(Decoder *d, Reg other, double value) {
    return constant_real(d, width_of(d, other), value);
}

static Reg is_negative(Decoder *d, Reg a) {
    return compute_as(d, 1, SpvOpFOrdLessThan, a, real_like(d, a, 0), 0);
}

static Reg dot(Decoder *d, const Reg *a, size_t a_stride, const Reg *b, size_t count) {
    Reg sum = times(d, *a, *b);
    for (size_t i = 1; i < count; i++)
        sum = add(d, sum, times(d, a[i * a_stride], b[i]));
    return sum;
}

static Reg length(Decoder *d, const Reg *a, size_t count) {
    return compute(d, GLSL(Sqrt), dot(d, a, 1, a, count), 0);
}

/* `a` has `inner` columns, and `b` as many rows. */
static void multiply(Decoder *d, Value a, Value b, size_t inner, Reg *out) {
    size_t rows = a.type->scalars / inner, columns = b.type->scalars / inner;
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < rows; row++)
            *out++ = dot(d, a.regs + row, rows, b.regs + column * inner, inner);
}

static Reg determinant(Decoder *d, const Reg *matrix, size_t size);

static Reg cofactor(Decoder *d, const Reg *matrix, size_t size, size_t column, size_t row) {
    Reg minor[MOST_ROWS * MOST_ROWS] = {0}, *next = minor;
    for (size_t x = 0; x < size; x++)
        for (size_t y = 0; y < size; y++)
            if (x != column && y != row)
                *next++ = matrix[x * size + y];
    Reg result = determinant(d, minor, size - 1);
    return (column + row) % 2 ? compute(d, SpvOpFNegate, result, 0) : result;
}

static Reg determinant(Decoder *d, const Reg *matrix, size_t size) {
    if (size <= 1)
        return *matrix;
    Reg cofactors[MOST_ROWS] = {0};
    for (size_t row = 0; row < size; row++)
        cofactors[row] = cofactor(d, matrix, size, 0, row);
    return dot(d, matrix, 1, cofactors, size);
}

static void invert(Decoder *d, Value matrix, Reg *out) {
    size_t size = matrix.type->length;
    Reg whole = determinant(d, matrix.regs, size);
    for (size_t x = 0; x < size; x++)
        for (size_t y = 0; y < size; y++)
            *out++ = compute(d, SpvOpFDiv, cofactor(d, matrix.regs, size, y, x), whole);
}

static Reg refract(Decoder *d, Reg incident, Reg normal, Reg cosine, Reg eta) {
    Reg one = real_like(d, cosine, 1);
    eta = compute_as(d, width_of(d, cosine), SpvOpFConvert, eta, 0, 0);
    Reg k =
        subtract(d, one, times(d, times(d, eta, eta), subtract(d, one, times(d, cosine, cosine))));
    Reg along = add(d, times(d, eta, cosine), compute(d, GLSL(Sqrt), k, 0));
    return choose(d, is_negative(d, k), real_like(d, k, 0),
                  subtract(d, times(d, eta, incident), times(d, along, normal)));
}

static Reg vector_component(Decoder *d, uint32_t code, const uint32_t *in, size_t i) {
    size_t count = value_at(d, in[0]).type->scalars;
    const Reg *a = value_at(d, in[0]).regs;
    if (code == GLSL(Length))
        return length(d, a, count);
    if (code == GLSL(Normalize))
        return compute(d, SpvOpFDiv, a[i], length(d, a, count));
    const Reg *b = value_at(d, in[1]).regs;
    if (code == GLSL(Cross))
        return subtract(d, times(d, a[(i + 1) % 3], b[(i + 2) % 3]),
                        times(d, b[(i + 1) % 3], a[(i + 2) % 3]));
    if (code == GLSL(FaceForward))
        return choose(d, is_negative(d, dot(d, b, 1, value_at(d, in[2]).regs, count)), a[i],
                      compute(d, SpvOpFNegate, a[i], 0));
    if (code == GLSL(Distance)) {
        Reg apart[MOST_ROWS] = {0};
        for (size_t k = 0; k < count; k++)
            apart[k] = subtract(d, a[k], b[k]);
        return length(d, apart, count);
    }
    Reg cosine = dot(d, a, 1, b, count);
    if (code == GLSL(Reflect))
        return subtract(d, a[i], times(d, add(d, cosine, cosine), b[i]));
    return refract(d, a[i], b[i], cosine, reg_at(d, in[2]));
}

bool lower_geometry(Decoder *d, const uint32_t *at, uint32_t code, const uint32_t *in) {
    if (code >= GLSL(Length) && code <= GLSL(Refract)) {
        Reg *out = define(d, at);
        for (size_t i = 0; i < type_at(d, at[1])->scalars; i++)
            out[i] = vector_component(d, code, in, i);
    } else if (code >= SpvOpVectorTimesMatrix && code <= SpvOpDot) {
        Value a = value_at(d, in[0]);
        multiply(d, a, value_at(d, in[1]), code == SpvOpOuterProduct ? 1 : a.type->length,
                 define(d, at));
    } else if (code == GLSL(Determinant)) {
        *define(d, at) = determinant(d, value_at(d, in[0]).regs, value_at(d, in[0]).type->length);
    } else if (code == GLSL(MatrixInverse)) {
        invert(d, value_at(d, in[0]), define(d, at));
    } else {
        return false;
    }
    return true;
}
