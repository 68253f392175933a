/* Boils naga's report down to "path:line: cause". The report is a headline, then numbered source
 * lines with labels drawn under them, then notes. */
#include "base/text.h"
#include "shader/wgsl.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define GUTTER "│"

enum { MOST_CAUSES = 6 };

/* naga colours validation errors even in a pipe. */
static void remove_colours(char *text) {
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from != '\033')
            *to++ = *from;
        else if (strchr(from, 'm'))
            from = strchr(from, 'm');
    }
    *to = '\0';
}

static const char *after(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

/* A warning runs from its headline to the next line that starts with a letter. */
static json_t *without_warnings(Arena *arena, const json_t *lines) {
    json_t *kept = arena_json(arena, json_array());
    bool in_warning = false;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const char *line = json_text_at(lines, i);
        if (after(line, "[WARN"))
            in_warning = true;
        else if (isalpha((unsigned char)*line))
            in_warning = false;
        if (!in_warning)
            json_append_text(kept, line);
    }
    return kept;
}

typedef struct {
    json_t *causes;
    size_t line; /* the first that has a label, or else the first shown; 0 for none */
} Report;

static Report read_report(Arena *arena, const json_t *lines) {
    Report report = {arena_json(arena, json_array()), 0};
    size_t shown = 0, first_shown = 0;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const char *line = json_text_at(lines, i), *cause = after(line, "error: ");
        const char *carets = after(line, GUTTER) ? strchr(line, '^') : NULL;
        if (isdigit((unsigned char)*line) && strstr(line, GUTTER)) {
            shown = strtoul(line, NULL, 10);
            first_shown = first_shown ? first_shown : shown;
        } else if (carets && !strstr(line, "╰")) {
            report.line = report.line ? report.line : shown;
            cause = carets + strspn(carets, "^ ");
        } else if (!cause) {
            cause = after(line, "= ");
        }
        /* Validation errors label source with naga's own handles, which tell a user nothing. */
        if (cause && *cause && !after(cause, "naga::") && !json_list_has(report.causes, cause) &&
            json_array_size(report.causes) < MOST_CAUSES)
            json_append_text(report.causes, cause);
    }
    report.line = report.line ? report.line : first_shown;
    return report;
}

void wgsl_explain(Arena *arena, const WgslText *wgsl, char *output, Error *err) {
    remove_colours(output);
    char *backtrace = strstr(output, "stack backtrace:");
    if (backtrace)
        *backtrace = '\0';
    const json_t *lines = without_warnings(arena, text_split(arena, output, '\n'));
    Report report = read_report(arena, lines);
    const char *place = wgsl_place(arena, wgsl, report.line);
    const char *cause = json_array_size(report.causes) ? text_join(arena, report.causes, "; ")
                                                       : text_join(arena, lines, " ");
    if (strstr(cause, "no definition in scope for identifier: `subgroupElect`"))
        error_set(err, ERROR_UNSUPPORTED,
                  "%s: naga lacks the built-in subgroupElect; subgroupExclusiveAdd(1u) == 0u picks "
                  "the same lane",
                  place);
    else if (after(cause, "Missing value for pipeline-overridable constant"))
        error_set(err, ERROR_FAILED, "%s: override %s has no default, and defines do not set it",
                  place, strrchr(cause, ' ') + 1);
    else
        error_set(err, ERROR_FAILED, "%s: %s", place, *cause ? cause : "naga ended without a word");
}
