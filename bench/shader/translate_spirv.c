/* Rewrites what naga would stumble over, and refuses what it would change in silence. */
#include "shader/spirv.h"
#include "shader/translate.h"

#include <ctype.h>
#include <string.h>

#define ORDERED                                                      \
    (SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask | \
     SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask)

typedef struct {
    Arena *arena;
    const uint32_t **declared;    /* by id */
    const char **names;           /* by id */
    const uint32_t *code, *block; /* the first label, and the latest */
    uint32_t next_id;
    bool had_loads; /* the original has atomic loads */
    Words out;
} Mender;

static bool is_from_other_block(const Mender *mender, uint32_t id) {
    return mender->declared[id] > mender->code && mender->declared[id] < mender->block;
}

static bool is_chain(const uint32_t *at) {
    return spirv_op(at) == SpvOpAccessChain || spirv_op(at) == SpvOpInBoundsAccessChain;
}

static bool is_atomic(SpvOp op) {
    return op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor;
}

/* Where an instruction has its pointer; 0 where it has none. */
static uint32_t pointer_word(const uint32_t *at) {
    SpvOp op = spirv_op(at);
    if (op == SpvOpStore || op == SpvOpAtomicStore)
        return 1;
    return op == SpvOpLoad || is_atomic(op) || is_chain(at) ? 3 : 0;
}

/* naga keeps what leaves a loop or a branch in a variable, and no variable can hold a pointer. So
 * each block works out its own pointers. Returns where the copy starts. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as a type is nested */
static size_t copy_instruction(Mender *mender, const uint32_t *at) {
    uint32_t word = pointer_word(at), pointer = at[word];
    if (word && is_chain(mender->declared[pointer]) && is_from_other_block(mender, pointer)) {
        size_t chain = copy_instruction(mender, mender->declared[pointer]);
        pointer = mender->out.items[chain + 2] = mender->next_id++;
    }
    size_t start = mender->out.count;
    spirv_append(mender->arena, &mender->out, at, spirv_length(at));
    mender->out.items[start + word] = pointer;
    return start;
}

static uint32_t first_subgroup_value(SpvOp op) {
    bool has_literal = op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformLogicalXor;
    return 4 + (has_literal || op == SpvOpGroupNonUniformBallotBitCount);
}

/* naga 30 fails where a subgroup operation or an atomic takes a value from another block. The
 * operands from word `first` on are values. */
static void copy_with_own_values(Mender *mender, const uint32_t *at, uint32_t first) {
    uint32_t words[9] = {0}, length = MIN(spirv_length(at), COUNT_OF(words));
    memcpy(words, at, length * sizeof *at);
    for (uint32_t i = first; i < length; i++) {
        if (!is_from_other_block(mender, words[i]))
            continue;
        const uint32_t copy[] = {4U << SpvWordCountShift | SpvOpCopyObject,
                                 mender->declared[words[i]][1], mender->next_id++, words[i]};
        spirv_append(mender->arena, &mender->out, copy, COUNT_OF(copy));
        words[i] = copy[2];
    }
    copy_instruction(mender, words);
}

static bool counts_bits(const uint32_t *at) {
    enum { FIND_LSB = 73, FIND_UNSIGNED_MSB = 75 }; /* in GLSL.std.450 */
    return spirv_op(at) == SpvOpBitCount ||
           (spirv_op(at) == SpvOpExtInst && at[4] >= FIND_LSB && at[4] <= FIND_UNSIGNED_MSB);
}

/* GLSL gives a signed result, WGSL one of the operand's type, and naga overlooks the difference. */
static void copy_with_cast(Mender *mender, const uint32_t *at) {
    size_t start = copy_instruction(mender, at);
    const uint32_t cast[] = {4U << SpvWordCountShift | SpvOpBitcast, at[1], at[2],
                             mender->next_id++};
    mender->out.items[start + 1] = mender->declared[at[spirv_length(at) - 1]][1];
    mender->out.items[start + 2] = cast[3];
    spirv_append(mender->arena, &mender->out, cast, COUNT_OF(cast));
}

/* SPIRV-Cross, which some modules have passed through, writes an atomic load as adding zero. */
static bool stands_for_load(const Mender *mender, const uint32_t *at) {
    const uint32_t *value = spirv_op(at) == SpvOpAtomicIAdd ? mender->declared[at[6]] : NULL;
    return mender->had_loads && value && spirv_op(value) == SpvOpConstant && value[3] == 0;
}

static void copy_as_load(Mender *mender, const uint32_t *at) {
    size_t start = copy_instruction(mender, at);
    mender->out.items[start] = (spirv_length(at) - 1) << SpvWordCountShift | SpvOpAtomicLoad;
    mender->out.count--;
}

/* SPIRV-Cross names such a block by its id, as in `_15`. */
static bool is_nameless(const char *name) {
    return !name[strspn(name, "_0123456789")];
}

/* A block without a name of its own takes its type's, in place of naga's `unnamed`. */
static void name_block(Mender *mender, uint32_t variable) {
    const uint32_t *pointer = mender->declared[mender->declared[variable][1]];
    const char *type = mender->names[pointer[3]] ? mender->names[pointer[3]] : "";
    uint32_t length = 3 + (uint32_t)(strlen(type) / sizeof(uint32_t));
    uint32_t *name = arena_allocate(mender->arena, length, sizeof *name);
    name[0] = length << SpvWordCountShift | SpvOpName;
    name[1] = variable;
    char *text = memcpy(name + 2, type, strlen(type));
    *text = (char)tolower((unsigned char)*text);
    spirv_append(mender->arena, &mender->out, name, length);
}

static uint32_t constant(const Mender *mender, uint32_t id) {
    const uint32_t *declaration = mender->declared[id];
    return spirv_op(declaration) == SpvOpConstant ? declaration[3] : 0;
}

static bool leads_to_barrier(const uint32_t *at) {
    while (spirv_op(at) == SpvOpMemoryBarrier)
        at += spirv_length(at);
    return spirv_op(at) == SpvOpControlBarrier;
}

bool translate_mend_spirv(Shader *module, const Shader *original, Error *err) {
    Mender mender = {.arena = &module->arena, .next_id = module->words[SPIRV_BOUND_WORD]};
    mender.declared = spirv_declarations(mender.arena, module);
    mender.names = arena_allocate(mender.arena, mender.next_id, sizeof *mender.names);
    SPIRV_EACH(at, original->words, original->bytes)
    mender.had_loads |= spirv_op(at) == SpvOpAtomicLoad;
    SPIRV_EACH(at, module->words, module->bytes) {
        if (spirv_op(at) == SpvOpName)
            mender.names[at[1]] = (const char *)(at + 2);
        else if (spirv_op(at) == SpvOpLabel && !mender.code)
            mender.code = mender.block = at;
    }
    spirv_append(mender.arena, &mender.out, module->words, SPIRV_HEADER_WORDS);
    bool after_barrier = false;
    SPIRV_EACH(at, module->words, module->bytes) {
        SpvOp op = spirv_op(at);
        if (op == SpvOpMemoryBarrier && !after_barrier && !leads_to_barrier(at))
            return FAIL(err, ERROR_UNSUPPORTED,
                        "WGSL has memory barriers only together with barrier(), so nothing but "
                        "atomics can pass between workgroups");
        if (is_atomic(op) && constant(&mender, at[pointer_word(at) + 2]) & ORDERED)
            return FAIL(err, ERROR_UNSUPPORTED, "WGSL's atomics neither acquire nor release");
        after_barrier = op == SpvOpControlBarrier || op == SpvOpMemoryBarrier;
        mender.block = op == SpvOpLabel ? at : mender.block;
        if (op == SpvOpName && spirv_op(mender.declared[at[1]]) == SpvOpVariable &&
            is_nameless(mender.names[at[1]]))
            name_block(&mender, at[1]);
        else if (op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap)
            copy_with_own_values(&mender, at, first_subgroup_value(op));
        else if (stands_for_load(&mender, at))
            copy_as_load(&mender, at);
        else if (is_atomic(op))
            copy_with_own_values(&mender, at, pointer_word(at) + 3);
        else if (counts_bits(at))
            copy_with_cast(&mender, at);
        else
            copy_instruction(&mender, at);
    }
    mender.out.items[SPIRV_BOUND_WORD] = mender.next_id;
    spirv_adopt(module, mender.out);
    return true;
}
