#include "cli/ranking.h"

#include "base/json.h"
#include "base/texts.h"
#include "run/row.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_JOBS = 6, MOST_METHODS = 12, MOST_METHODS_OF_MANY = 4 };

static double median(const json_t *row) {
    return json_get_number(row, "median_us");
}

/* Whether noise leaves it open which of two rows is the faster. */
static bool is_blurred(const json_t *faster, const json_t *slower) {
    return (row_status(faster) == STATUS_UNSTABLE || row_status(slower) == STATUS_UNSTABLE) &&
           json_get_number(faster, "ci_high_us") >= json_get_number(slower, "ci_low_us");
}

void ranking_add(json_t *ranking, const Config *config, json_t *row) {
    if (!json_object_get(row, "median_us"))
        return;
    Arena arena = {0};
    const char *title = row_title(&arena, config);
    if (!json_object_get(ranking, title))
        json_object_set_new(ranking, title, json_object());
    json_t *methods = json_object_get(ranking, title);
    const json_t *best = json_object_get(methods, config->method->name);
    if (!best || median(row) < median(best)) {
        json_t *kept = json_copy(row);
        json_object_del(kept, "raw_us");
        Texts tunables = config_tunables(&arena, config);
        json_set_text(kept, "tunables", texts_join(&arena, tunables, " "));
        json_object_set_new(methods, config->method->name, kept);
    }
    arena_free(&arena);
}

static int compare_rows(const void *left, const void *right) {
    double a = median(*(const json_t *const *)left), b = median(*(const json_t *const *)right);
    return (a > b) - (a < b);
}

static void print_job(Arena *arena, const json_t *methods, size_t most) {
    const json_t **rows = arena_allocate(arena, json_object_size(methods), sizeof(const json_t *));
    size_t count = 0;
    const char *name;
    json_t *member;
    json_object_foreach((json_t *)methods, name, member)
        rows[count++] = member;
    qsort(rows, count, sizeof(const json_t *), compare_rows);
    for (size_t i = 0; i < MIN(count, most); i++) {
        const json_t *row = rows[i];
        double multiple = json_get_number(row, "x_stream"),
               worst = json_get_number(row, "worst_us");
        printf("  %2zu. %-14s %11.1f us %14s  %s%s%s%s\n", i + 1, json_get_text(row, "method"),
               median(row), multiple > 0 ? arena_format(arena, "%.2f x stream", multiple) : "",
               json_get_text(row, "tunables"),
               worst > 0 ? arena_format(arena, " (worst frame %.2f of 16 ms)", worst / 1e3) : "",
               strcmp(json_get_text(row, "clock"), "host") == 0 ? " (host clock)" : "",
               row_status(row) == STATUS_UNSTABLE ? " (unstable)" : "");
    }
    for (size_t i = 1; i < count; i++)
        if (is_blurred(rows[0], rows[i])) {
            printf("      too noisy to tell %s from %s\n", json_get_text(rows[0], "method"),
                   json_get_text(rows[i], "method"));
            break;
        }
    const json_t *survived = json_object_get(rows[0], "survival_actual");
    double asked = json_get_number(rows[0], "survival");
    if (survived && fabs(json_number_value(survived) - asked) > MIN(0.02, asked / 10))
        printf("      these ran at survival=%.3g, the nearest that the data allows\n",
               json_number_value(survived));
}

void ranking_print(const json_t *ranking, const Sweep *sweep, bool cpu_driver) {
    Arena arena = {0};
    json_t *left = arena_json(&arena, json_copy((json_t *)ranking));
    size_t most = json_object_size(ranking) > 2 ? MOST_METHODS_OF_MANY : MOST_METHODS;
    for (size_t i = 0, shown = 0; i < sweep->count && shown < MOST_JOBS; i++) {
        const char *title = row_title(&arena, &sweep->configs[i]);
        const json_t *methods = json_object_get(left, title);
        if (!methods)
            continue;
        printf("%s%s\n", title, cpu_driver ? " (CPU driver)" : "");
        print_job(&arena, methods, most);
        json_object_del(left, title);
        shown++;
    }
    if (json_object_size(left))
        printf("and %zu more workloads\n", json_object_size(left));
    arena_free(&arena);
}
