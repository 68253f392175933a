/* Boils naga's report down to a line and a cause. The report is a headline, then numbered source
 * lines with labels drawn under them, then notes. */
#include "shader/naga.h"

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
static Texts without_warnings(Arena *arena, Texts lines) {
    Texts kept = {0};
    bool in_warning = false;
    LIST_EACH(line, lines) {
        if (after(*line, "[WARN"))
            in_warning = true;
        else if (isalpha((unsigned char)**line))
            in_warning = false;
        if (!in_warning)
            LIST_ADD(arena, kept, *line);
    }
    return kept;
}

/* The line is the first that has a label, or else the first shown. */
void naga_read_report(Arena *arena, char *report, NagaAnswer *answer) {
    remove_colours(report);
    char *backtrace = strstr(report, "stack backtrace:");
    if (backtrace)
        *backtrace = '\0';
    Texts lines = without_warnings(arena, texts_split(arena, report, '\n')), causes = {0};
    size_t shown = 0, first_shown = 0, labelled = 0;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *cause = after(line, "error: ");
        const char *carets = after(line, GUTTER) ? strchr(line, '^') : NULL;
        if (isdigit((unsigned char)*line) && strstr(line, GUTTER)) {
            shown = strtoul(line, NULL, 10);
            first_shown = first_shown ? first_shown : shown;
        } else if (carets && !strstr(line, "╰")) {
            labelled = labelled ? labelled : shown;
            cause = carets + strspn(carets, "^ ");
        } else if (!cause) {
            cause = after(line, "= ");
        }
        /* Validation errors label source with naga's own handles, which tell a user nothing. */
        if (cause && *cause && !after(cause, "naga::") && !texts_has(causes, cause) &&
            causes.count < MOST_CAUSES)
            LIST_ADD(arena, causes, cause);
    }
    answer->line = labelled ? labelled : first_shown;
    answer->cause = causes.count  ? texts_join(arena, causes, "; ")
                    : lines.count ? texts_join(arena, lines, " ")
                                  : "naga ended without a word";
}
