/* WGSL promises zeroed workgroup memory. The naga command keeps that promise by having invocation 0
 * store every word while the others wait, which can take longer than the kernel. Browsers leave it
 * to the driver or spread it over the workgroup, so times would not be theirs. This rewrites
 *
 *     if (index == 0) { variable = null; ... }  barrier
 *
 * as stores to elements index, index + size, index + 2 * size and so on, before the same barrier.
 * A module without that opening is left as it is. */
#include "shader/spirv.h"
#include "shader/wgsl.h"

/* Past these the variable stays with invocation 0. No device has so much workgroup memory. */
enum { DEEPEST_TYPE = 16, MOST_NEW_WORDS = 1 << 20 };

typedef struct {
    Arena *arena;
    const uint32_t **declared; /* types, constants and variables, by id */
    uint32_t next_id, uint_type, bool_type;
    uint32_t index; /* the id of local_invocation_index */
    uint64_t invocations;
    Words declarations, code;
    bool overflowed;
} Rewrite;

/* The way from a variable to a scalar, vector or matrix. Each step takes any element of an array of
 * `length`, or, where that is 0, one member of a struct. */
typedef struct {
    uint32_t variable, depth;
    struct {
        uint32_t length, member;
    } steps[DEEPEST_TYPE];
} Path;

static void append(Rewrite *rewrite, Words *to, SpvOp op, const uint32_t *operands, size_t count) {
    rewrite->overflowed |= to->count + 1 + count > MOST_NEW_WORDS;
    if (rewrite->overflowed)
        return;
    LIST_ADD(rewrite->arena, *to, (uint32_t)(count + 1) << SpvWordCountShift | (uint32_t)op);
    spirv_append(rewrite->arena, to, operands, count);
}

#define EMIT(rewrite, section, op, ...)                                 \
    append(rewrite, &(rewrite)->section, op, (uint32_t[]){__VA_ARGS__}, \
           COUNT_OF(((uint32_t[]){__VA_ARGS__})))

static uint32_t constant(Rewrite *rewrite, uint64_t value) {
    uint32_t id = rewrite->next_id++;
    EMIT(rewrite, declarations, SpvOpConstant, rewrite->uint_type, id, (uint32_t)value);
    return id;
}

static uint32_t compute(Rewrite *rewrite, SpvOp op, uint32_t left, uint64_t right) {
    uint32_t type = op == SpvOpULessThan ? rewrite->bool_type : rewrite->uint_type;
    uint32_t operand = constant(rewrite, right), id = rewrite->next_id++;
    EMIT(rewrite, code, op, type, id, left, operand);
    return id;
}

/* Stores `zero` in the element that `flat` numbers among all `total` that the path leads to. */
static void store_element(Rewrite *rewrite, const Path *path, uint32_t pointer_type, uint32_t zero,
                          uint32_t flat, uint64_t total) {
    uint32_t chain[3 + DEEPEST_TYPE] = {pointer_type, rewrite->next_id++, path->variable};
    uint64_t stride = total;
    for (uint32_t i = 0; i < path->depth; i++) {
        uint32_t length = path->steps[i].length;
        if (!length) {
            chain[3 + i] = constant(rewrite, path->steps[i].member);
            continue;
        }
        uint32_t rest = stride < total ? compute(rewrite, SpvOpUMod, flat, stride) : flat;
        stride /= length;
        chain[3 + i] = stride > 1 ? compute(rewrite, SpvOpUDiv, rest, stride) : rest;
    }
    append(rewrite, &rewrite->code, SpvOpAccessChain, chain, 3 + path->depth);
    EMIT(rewrite, code, SpvOpStore, chain[1], zero);
}

static void zero_elements(Rewrite *rewrite, const Path *path, uint32_t type, uint64_t total) {
    uint32_t pointer_type = rewrite->next_id++, zero = rewrite->next_id++;
    EMIT(rewrite, declarations, SpvOpTypePointer, pointer_type, SpvStorageClassWorkgroup, type);
    EMIT(rewrite, declarations, SpvOpConstantNull, type, zero);
    for (uint64_t first = 0; first < total && !rewrite->overflowed; first += rewrite->invocations) {
        uint32_t flat = compute(rewrite, SpvOpIAdd, rewrite->index, first);
        if (first + rewrite->invocations <= total) {
            store_element(rewrite, path, pointer_type, zero, flat, total);
            continue;
        }
        uint32_t inside = compute(rewrite, SpvOpULessThan, flat, total);
        uint32_t then = rewrite->next_id++, merge = rewrite->next_id++;
        EMIT(rewrite, code, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
        EMIT(rewrite, code, SpvOpBranchConditional, inside, then, merge);
        EMIT(rewrite, code, SpvOpLabel, then);
        store_element(rewrite, path, pointer_type, zero, flat, total);
        EMIT(rewrite, code, SpvOpBranch, merge);
        EMIT(rewrite, code, SpvOpLabel, merge);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_TYPE */
static void zero_type(Rewrite *rewrite, Path path, uint32_t type, uint64_t total) {
    const uint32_t *declaration = rewrite->declared[type];
    SpvOp op = spirv_op(declaration);
    if ((op != SpvOpTypeArray && op != SpvOpTypeStruct) || path.depth == DEEPEST_TYPE) {
        zero_elements(rewrite, &path, type, total);
    } else if (op == SpvOpTypeArray) {
        uint32_t length = rewrite->declared[declaration[3]][3];
        path.steps[path.depth++].length = length;
        zero_type(rewrite, path, declaration[2], total * length);
    } else {
        path.depth++;
        for (uint32_t i = 2; i < spirv_length(declaration) && !rewrite->overflowed; i++) {
            path.steps[path.depth - 1].member = i - 2;
            zero_type(rewrite, path, declaration[i], total);
        }
    }
}

/* Places in the module. `test` is the comparison with 0, `stores` the first store, and `merge` the
 * label before the barrier. */
typedef struct {
    const uint32_t *functions, *test, *stores, *merge;
} Opening;

static const uint32_t *next(const uint32_t *at) {
    return at + spirv_length(at);
}

/* WGSL source cannot produce this shape: a user's branch or barrier comes after the entry point's
 * first block has ended in a plain OpBranch. */
static bool match_opening(const Rewrite *rewrite, const uint32_t *at, Opening *opening) {
    static const SpvOp BEFORE[] = {SpvOpIEqual, SpvOpSelectionMerge, SpvOpBranchConditional,
                                   SpvOpLabel};
    opening->test = at;
    for (size_t i = 0; i < COUNT_OF(BEFORE); i++, at = next(at))
        if (spirv_op(at) != BEFORE[i])
            return false;
    for (opening->stores = at; spirv_op(at) == SpvOpStore; at = next(at)) {
        const uint32_t *variable = rewrite->declared[at[1]], *value = rewrite->declared[at[2]];
        if (!variable || !value || variable[3] != SpvStorageClassWorkgroup ||
            spirv_op(value) != SpvOpConstantNull)
            return false;
    }
    opening->merge = next(at);
    return at > opening->stores && spirv_op(at) == SpvOpBranch &&
           spirv_op(next(opening->merge)) == SpvOpControlBarrier;
}

static bool find_opening(Rewrite *rewrite, const Shader *shader, Opening *opening) {
    uint32_t entry = 0, function = 0, labels = 0;
    SPIRV_EACH(at, shader->words, shader->bytes) {
        SpvOp op = spirv_op(at);
        if (op == SpvOpExecutionMode && at[2] == SpvExecutionModeLocalSize) {
            entry = at[1];
            rewrite->invocations = (uint64_t)at[3] * at[4] * at[5];
        } else if (op >= SpvOpTypeVoid && op <= SpvOpTypePointer) {
            rewrite->declared[at[1]] = at;
        } else if (op == SpvOpConstant || op == SpvOpConstantNull || op == SpvOpVariable) {
            rewrite->declared[at[2]] = at;
        } else if (op == SpvOpFunction) {
            opening->functions = opening->functions ? opening->functions : at;
            function = at[2];
        } else if (function == entry && op == SpvOpLabel) {
            labels++;
        } else if (function == entry && op == SpvOpIEqual) {
            return labels == 2 && opening->functions && match_opening(rewrite, at, opening);
        }
    }
    return false;
}

static void splice(Shader *shader, const Rewrite *rewrite, const Opening *opening) {
    Arena *arena = &shader->arena;
    const uint32_t *rest = next(opening->merge);
    Words out = {0};
    spirv_append(arena, &out, shader->words, (size_t)(opening->functions - shader->words));
    spirv_append(arena, &out, rewrite->declarations.items, rewrite->declarations.count);
    spirv_append(arena, &out, opening->functions, (size_t)(opening->test - opening->functions));
    spirv_append(arena, &out, rewrite->code.items, rewrite->code.count);
    spirv_append(arena, &out, rest, shader->bytes / sizeof *rest - (size_t)(rest - shader->words));
    out.items[SPIRV_BOUND_WORD] = rewrite->next_id;
    spirv_adopt(shader, out);
}

void wgsl_share_zeroing(Shader *shader) {
    Arena arena = {0};
    Opening opening = {0};
    Rewrite rewrite = {.arena = &arena, .next_id = shader->words[SPIRV_BOUND_WORD]};
    rewrite.declared = arena_allocate(&arena, rewrite.next_id, sizeof *rewrite.declared);
    if (find_opening(&rewrite, shader, &opening)) {
        rewrite.bool_type = opening.test[1];
        rewrite.index = opening.test[3];
        rewrite.uint_type = rewrite.declared[opening.test[4]][1];
        for (const uint32_t *at = opening.stores; spirv_op(at) == SpvOpStore; at = next(at))
            zero_type(&rewrite, (Path){.variable = at[1]}, rewrite.declared[at[2]][1], 1);
        if (!rewrite.overflowed)
            splice(shader, &rewrite, &opening);
    }
    arena_free(&arena);
}
