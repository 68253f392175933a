/* Lowers functions: orders their blocks, inlines their calls, and turns branches into jumps. */
#include "device/simulator/decoder.h"

enum { DEEPEST_NESTING = 4096 };

typedef LIST_OF(uint32_t) Blocks;

/* One inlined copy of a function. */
typedef struct {
    const Reg *result;
    uint32_t exit, returns;
} Call;

static void lower_function(Decoder *d, const uint32_t *function, const Reg *result);

static const uint32_t *next(const uint32_t *at) {
    return at + spirv_length(at);
}

static void locate(Decoder *d, const uint32_t *at) {
    d->site.word = (uint32_t)(at - d->shader->words);
}

static const uint32_t *terminator(const uint32_t *at) {
    while (spirv_op(at) < SpvOpBranch || spirv_op(at) > SpvOpUnreachable)
        at = next(at);
    return at;
}

/* The words of one case of a switch: a literal as wide as the selector, and a block. */
static uint32_t case_words(const Decoder *d, const uint32_t *at) {
    return d->ids[at[1]].is_wide ? 3 : 2;
}

static void descend(Decoder *d) {
    if (++d->depth > DEEPEST_NESTING)
        decoder_refuse(d, "follows at most %d blocks and calls in a row", DEEPEST_NESTING);
}

/* Lists blocks after all that must follow them. A merge is visited first, so it runs last. */
static void visit(Decoder *d, uint32_t id, uint32_t first_label, Blocks *last_first) {
    Id *block = &d->ids[id];
    if (block->label >= first_label)
        return;
    block->label = ++d->labels;
    descend(d);
    const uint32_t *end = terminator(block->at);
    for (const uint32_t *at = block->at; at < end; at = next(at)) {
        if (spirv_op(at) == SpvOpSelectionMerge || spirv_op(at) == SpvOpLoopMerge)
            visit(d, at[1], first_label, last_first);
        if (spirv_op(at) == SpvOpLoopMerge)
            visit(d, at[2], first_label, last_first);
        if (spirv_op(at) == SpvOpPhi)
            d->ids[at[2]].incoming = new_variable(d, type_at(d, at[1]));
    }
    if (spirv_op(end) == SpvOpBranch)
        visit(d, end[1], first_label, last_first);
    if (spirv_op(end) == SpvOpBranchConditional)
        visit(d, end[3], first_label, last_first);
    if (spirv_op(end) == SpvOpBranchConditional || spirv_op(end) == SpvOpSwitch)
        visit(d, end[2], first_label, last_first);
    if (spirv_op(end) == SpvOpSwitch)
        for (uint32_t i = spirv_length(end) - 1; i > 2; i -= case_words(d, end))
            visit(d, end[i], first_label, last_first);
    d->depth--;
    LIST_ADD(&d->arena, *last_first, id);
}

static void copy_value(Decoder *d, const Reg *to, Value from) {
    for (uint64_t i = 0; i < from.type->scalars; i++)
        emit_copy(d, to[i], from.regs[i]);
}

static void read_variable(Decoder *d, const uint32_t *at, const Reg *variable) {
    Reg *out = define(d, at);
    for (uint64_t i = 0; i < type_at(d, at[1])->scalars; i++) {
        out[i] = new_register(d, REGISTER_RESULT, width_of(d, variable[i]));
        emit_copy(d, out[i], variable[i]);
    }
}

static void jump(Decoder *d, uint32_t from, uint32_t to, Reg condition) {
    const uint32_t *end = terminator(d->ids[to].at);
    for (const uint32_t *at = d->ids[to].at; at < end; at = next(at))
        for (uint32_t i = 3; spirv_op(at) == SpvOpPhi && i < spirv_length(at); i += 2)
            if (at[i + 1] == from)
                copy_value(d, d->ids[at[2]].incoming, value_at(d, at[i]));
    emit(d, (Op){.kind = OP_JUMP, .a = condition, .target = d->ids[to].label});
}

static void lower_terminator(Decoder *d, uint32_t block, const uint32_t *at, Call *call) {
    Reg always = constant(d, 1, true);
    locate(d, at);
    switch (spirv_op(at)) {
    case SpvOpBranch:
        jump(d, block, at[1], always);
        break;
    case SpvOpBranchConditional:
        jump(d, block, at[2], reg_at(d, at[1]));
        jump(d, block, at[3], always);
        break;
    case SpvOpSwitch:
        for (uint32_t i = 3, words = case_words(d, at); i < spirv_length(at); i += words) {
            Reg selector = reg_at(d, at[1]);
            uint64_t high = words > 2 ? at[i + 1] : 0;
            Reg literal = constant(d, width_of(d, selector), high << 32 | at[i]);
            jump(d, block, at[i + words - 1], compute_as(d, 1, SpvOpIEqual, selector, literal, 0));
        }
        jump(d, block, at[2], always);
        break;
    default:
        if (spirv_op(at) == SpvOpReturnValue)
            copy_value(d, call->result, value_at(d, at[1]));
        emit(d, (Op){.kind = OP_JUMP, .a = always, .target = call->exit});
        call->returns++;
    }
}

static void lower_call(Decoder *d, const uint32_t *at) {
    const uint32_t *function = d->ids[at[3]].at, *argument = at + 4;
    for (const uint32_t *in = function; spirv_op(in) != SpvOpLabel; in = next(in)) {
        if (spirv_op(in) != SpvOpFunctionParameter)
            continue;
        if (type_at(d, in[1])->kind == SpvOpTypePointer)
            d->ids[in[2]].place = place_at(d, *argument++);
        else
            d->ids[in[2]].value = value_at(d, *argument++);
    }
    Site site = d->site;
    if (!d->ids[at[3]].incoming)
        d->ids[at[3]].incoming = new_variable(d, type_at(d, at[1]));
    d->site.caller = site.caller ? site.caller : site.word;
    lower_function(d, function, d->ids[at[3]].incoming);
    d->site = site;
    read_variable(d, at, d->ids[at[3]].incoming);
}

static void lower_instruction(Decoder *d, const uint32_t *at) {
    SpvOp op = spirv_op(at);
    locate(d, at);
    if (op == SpvOpPhi)
        read_variable(d, at, d->ids[at[2]].incoming);
    else if (op == SpvOpFunctionCall)
        lower_call(d, at);
    else if (op != SpvOpNop && op != SpvOpSelectionMerge && op != SpvOpLoopMerge &&
             !lower_memory(d, at) && !lower_value(d, at) && !lower_sync(d, at) &&
             !lower_subgroup(d, at) && !lower_arithmetic(d, at))
        decoder_lacks(d, at);
}

static void lower_function(Decoder *d, const uint32_t *function, const Reg *result) {
    while (spirv_op(function) != SpvOpLabel)
        function = next(function);
    Call call = {.result = result, .exit = ++d->labels};
    Blocks last_first = {0};
    visit(d, function[1], call.exit, &last_first);
    descend(d);
    for (size_t i = last_first.count; i-- > 0;) {
        uint32_t block = last_first.items[i];
        const uint32_t *at = d->ids[block].at, *end = terminator(at);
        if (at != function)
            emit(d, (Op){.kind = OP_LABEL, .target = d->ids[block].label});
        for (at = next(at); at < end; at = next(at))
            lower_instruction(d, at);
        lower_terminator(d, block, end, &call);
    }
    d->depth--;
    /* With one return, at the end, the caller's block simply goes on. */
    if (call.returns == 1 && d->ops.items[d->ops.count - 1].target == call.exit)
        d->ops.count--;
    else
        emit(d, (Op){.kind = OP_LABEL, .target = call.exit});
}

void lower_entry(Decoder *d, const uint32_t *function) {
    lower_function(d, function, &(Reg){0}); /* it returns nothing */
    emit(d, (Op){.kind = OP_END});
}
