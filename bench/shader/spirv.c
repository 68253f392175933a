/* Reading modules, and what an entry point uses, by SPIRV-Tools. */
#include "shader/spirv.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

static spv_target_env oldest_vulkan(uint32_t version) {
    if (version <= SPIRV_1(3))
        return SPV_ENV_VULKAN_1_1;
    return version <= SPIRV_1(5) ? SPV_ENV_VULKAN_1_2 : SPV_ENV_VULKAN_1_3;
}

bool spirv_validate(const Shader *shader, Error *err) {
    spv_context context = spvContextCreate(oldest_vulkan(shader->words[1]));
    spv_diagnostic why = NULL;
    bool ok = spvValidateBinary(context, shader->words, shader->bytes / sizeof(uint32_t), &why) ==
              SPV_SUCCESS;
    if (!ok)
        error_set(err, ERROR_FAILED, "not valid SPIR-V for Vulkan: %s",
                  why ? why->error : "the validator gave no reason");
    spvDiagnosticDestroy(why);
    spvContextDestroy(context);
    return ok;
}

void spirv_append(Arena *arena, Words *module, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        LIST_ADD(arena, *module, words[i]);
}

bool spirv_open(const Shader *shader, spvc_backend backend, spvc_context *context,
                spvc_compiler *cross, Error *err) {
    spvc_parsed_ir module;
    *context = NULL;
    if (spvc_context_create(context) != SPVC_SUCCESS)
        return FAIL(err, ERROR_FAILED, "cannot start SPIRV-Cross");
    if (spvc_context_parse_spirv(*context, shader->words, shader->bytes / sizeof(uint32_t),
                                 &module) != SPVC_SUCCESS ||
        spvc_context_create_compiler(*context, backend, module, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP,
                                     cross) != SPVC_SUCCESS)
        return FAIL(err, ERROR_FAILED, "bad SPIR-V: %s",
                    spvc_context_get_last_error_string(*context));
    return true;
}

const char *spirv_capability_name(Arena *arena, SpvCapability capability) {
    const uint32_t module[] = {
        SpvMagicNumber, SPIRV_1(6), 0, 1, 0, 2U << SpvWordCountShift | SpvOpCapability, capability};
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;
    spvBinaryToText(context, module, COUNT_OF(module), SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, &text,
                    NULL);
    const char *word = text ? strchr(text->str, ' ') : NULL;
    const char *name = word ? arena_format(arena, "%.*s", (int)strcspn(word + 1, "\n"), word + 1)
                            : arena_format(arena, "%u", (unsigned)capability);
    spvTextDestroy(text);
    spvContextDestroy(context);
    return name;
}

typedef struct {
    const uint32_t *at, **by_id;
} Declarations;

static spv_result_t note_declaration(void *context, const spv_parsed_instruction_t *instruction) {
    Declarations *declarations = context;
    declarations->by_id[instruction->result_id] = declarations->at;
    declarations->at += instruction->num_words;
    return SPV_SUCCESS;
}

static void parse(const Shader *shader, spv_parsed_instruction_fn_t visit, void *notes) {
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spvBinaryParse(context, notes, shader->words, shader->bytes / sizeof(uint32_t), NULL, visit,
                   NULL);
    spvContextDestroy(context);
}

const uint32_t **spirv_declarations(Arena *arena, const Shader *shader) {
    Declarations declarations = {
        shader->words + SPIRV_HEADER_WORDS,
        arena_allocate(arena, shader->words[SPIRV_BOUND_WORD], sizeof(const uint32_t *))};
    parse(shader, note_declaration, &declarations);
    return declarations.by_id;
}

/* Each function's references to ids, as runs of one list. */
typedef struct {
    const char *entry;
    uint32_t entry_id, function;
    uint32_t *references, count;
    uint32_t *first, *end; /* by function id */
} Uses;

static spv_result_t note_uses(void *context, const spv_parsed_instruction_t *instruction) {
    Uses *uses = context;
    const uint32_t *words = instruction->words;
    if (instruction->opcode == SpvOpEntryPoint && words[1] == SpvExecutionModelGLCompute &&
        strcmp((const char *)(words + 3), uses->entry) == 0)
        uses->entry_id = words[2];
    if (instruction->opcode == SpvOpFunction) {
        uses->function = instruction->result_id;
        uses->first[uses->function] = uses->count;
    }
    if (!uses->function)
        return SPV_SUCCESS;
    for (uint16_t i = 0; i < instruction->num_operands; i++)
        if (instruction->operands[i].type == SPV_OPERAND_TYPE_ID)
            uses->references[uses->count++] = words[instruction->operands[i].offset];
    uses->end[uses->function] = uses->count;
    return SPV_SUCCESS;
}

const bool *spirv_used_ids(Arena *arena, const Shader *shader) {
    size_t words = shader->bytes / sizeof(uint32_t), ids = shader->words[SPIRV_BOUND_WORD];
    Uses uses = {.entry = shader->entry,
                 .references = arena_allocate(arena, words, sizeof(uint32_t)),
                 .first = arena_allocate(arena, ids, sizeof(uint32_t)),
                 .end = arena_allocate(arena, ids, sizeof(uint32_t))};
    parse(shader, note_uses, &uses);

    bool *used = arena_allocate(arena, ids, sizeof *used);
    uint32_t *waiting = arena_allocate(arena, ids + 1, sizeof *waiting), count = 0;
    for (waiting[count++] = uses.entry_id; count;) {
        uint32_t id = waiting[--count];
        for (uint32_t i = uses.first[id]; i < uses.end[id]; i++) {
            uint32_t other = uses.references[i];
            if (!used[other])
                waiting[count++] = other;
            used[other] = true;
        }
    }
    return used;
}
