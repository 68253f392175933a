/* Rewrites what naga would stumble over, and refuses what it would change in silence. */
#include "shader/spirv.h"
#include "shader/translate.h"

#include <ctype.h>
#include <string.h>

#define ORDERED                                                      \
    (SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask | \
     SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask)

typedef struct {
    const uint32_t *declaration; /* of a constant, variable, pointer type or access chain */
    const char *name;
    uint32_t block; /* of an access chain */
} Id;

typedef struct {
    Arena *arena;
    Id *ids;
    uint32_t next_id, block;
    Words out;
} Mender;

static bool is_chain(const uint32_t *at) {
    return at && (spirv_op(at) == SpvOpAccessChain || spirv_op(at) == SpvOpInBoundsAccessChain);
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
    const Id *id = word ? &mender->ids[pointer] : NULL;
    if (id && is_chain(id->declaration) && id->block != mender->block) {
        size_t chain = copy_instruction(mender, id->declaration);
        pointer = mender->out.items[chain + 2] = mender->next_id++;
    }
    size_t start = mender->out.count;
    spirv_append(mender->arena, &mender->out, at, spirv_length(at));
    mender->out.items[start + word] = pointer;
    return start;
}

/* A block without a name of its own takes its type's, in place of naga's `unnamed`. */
static void name_block(Mender *mender, uint32_t variable) {
    const uint32_t *pointer = mender->ids[mender->ids[variable].declaration[1]].declaration;
    const char *type = mender->ids[pointer[3]].name ? mender->ids[pointer[3]].name : "";
    uint32_t length = 3 + (uint32_t)(strlen(type) / sizeof(uint32_t));
    uint32_t *name = arena_allocate(mender->arena, length, sizeof *name);
    name[0] = length << SpvWordCountShift | SpvOpName;
    name[1] = variable;
    char *text = memcpy(name + 2, type, strlen(type));
    *text = (char)tolower((unsigned char)*text);
    spirv_append(mender->arena, &mender->out, name, length);
}

static uint32_t constant(const Mender *mender, uint32_t id) {
    const uint32_t *declaration = mender->ids[id].declaration;
    return declaration ? declaration[3] : 0;
}

static bool leads_to_barrier(const uint32_t *at) {
    while (spirv_op(at) == SpvOpMemoryBarrier)
        at += spirv_length(at);
    return spirv_op(at) == SpvOpControlBarrier;
}

static void find_ids(Mender *mender, const Shader *module) {
    uint32_t block = 0;
    SPIRV_EACH(at, module->words, module->bytes) {
        SpvOp op = spirv_op(at);
        if (op == SpvOpLabel)
            block = at[1];
        else if (op == SpvOpName)
            mender->ids[at[1]].name = (const char *)(at + 2);
        else if (op == SpvOpTypePointer)
            mender->ids[at[1]].declaration = at;
        else if (op == SpvOpConstant || op == SpvOpVariable || is_chain(at))
            mender->ids[at[2]] = (Id){at, mender->ids[at[2]].name, block};
    }
}

bool translate_mend_spirv(Shader *module, Error *err) {
    Mender mender = {.arena = &module->arena, .next_id = module->words[SPIRV_BOUND_WORD]};
    mender.ids = arena_allocate(mender.arena, mender.next_id, sizeof *mender.ids);
    find_ids(&mender, module);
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
        mender.block = op == SpvOpLabel ? at[1] : mender.block;
        const uint32_t *named = op == SpvOpName ? mender.ids[at[1]].declaration : NULL;
        if (named && spirv_op(named) == SpvOpVariable && !at[2])
            name_block(&mender, at[1]);
        else
            copy_instruction(&mender, at);
    }
    mender.out.items[SPIRV_BOUND_WORD] = mender.next_id;
    spirv_adopt(module, mender.out);
    return true;
}
