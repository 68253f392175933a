/* What SPIR-V's grammar and a shader's lines tell of an instruction. */
#include "device/simulator/decoder.h"
#include "platform/file.h"

/* Older releases of this header define a global, which would clash with the shader front end's. */
#define kDefaultMaxIdBound simulator_id_bound
#include <spirv-tools/libspirv.h>
#include <stdarg.h>
#include <stdio.h>

static const char *line_of(Arena *arena, const Shader *shader, uint32_t word) {
    const ShaderLine *line = shader_line(shader, word);
    if (!line)
        return arena_format(arena, "word %u of the SPIR-V", word);
    return arena_format(arena, "%s:%u", path_name(line->path), line->line);
}

const char *code_place(Arena *arena, const Code *code, Site site) {
    const char *place = line_of(arena, code->shader, site.word);
    if (!site.caller || !shader_line(code->shader, site.caller))
        return place;
    return arena_format(arena, "%s (from %s)", place, line_of(arena, code->shader, site.caller));
}

void decoder_refuse(Decoder *d, const char *format, ...) {
    char text[sizeof d->err->text];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    error_set(d->err, ERROR_UNSUPPORTED, "%s: the simulator %s",
              code_place(&d->arena, d->code, d->site), text);
    longjmp(d->refused, 1);
}

void decoder_lacks(Decoder *d, const uint32_t *at) {
    if (spirv_op(at) == SpvOpExtInst)
        decoder_refuse(d, "lacks instruction %u of %s", at[4], d->ids[at[3]].name);
    decoder_refuse(d, "lacks the instruction Op%s", spvOpcodeString(spirv_op(at)));
}

/* Blocks are ordered before they are lowered, and a switch cannot be read without its width. */
static spv_result_t note_width(void *context, const spv_parsed_instruction_t *instruction) {
    Decoder *d = context;
    d->ids[instruction->result_id].is_wide = type_at(d, instruction->type_id)->width == 64;
    return SPV_SUCCESS;
}

void note_widths(Decoder *d) {
    const Shader *shader = d->shader;
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spvBinaryParse(context, d, shader->words, shader->bytes / sizeof(uint32_t), NULL, note_width,
                   NULL);
    spvContextDestroy(context);
}
