/* Reading a plan's table. */
#include "unit.h"

#include "plan/bundle.h"

static Bundle bundle;

static bool read_plan(const char *table) {
    static const BundleBuffer BUFFERS[] = {{.name = "in", .role = ROLE_INPUT, .bytes = 1024},
                                           {.name = "out", .role = ROLE_OUTPUT, .bytes = 512}};
    test_file("a.comp", "");
    bundle_free(&bundle);
    Texts folders = {0};
    LIST_ADD(&arena, folders, test_folder());
    return bundle_read(&bundle, &(PlanSource){parsed(table), BUFFERS, COUNT_OF(BUFFERS), folders},
                       &err);
}

static bool read_pass(const char *fields) {
    return read_plan(arena_format(
        &arena, "{'constants': {'fixed': [1]}, 'passes': [{'name': 'it', %s}]}", fields));
}

TEST(buffers_are_padded_and_never_empty) {
    assert_ok(read_plan("{'scratch': {'none': 0, 'odd': 5}, 'constants': {'words': [7, -1, 1.0]}, "
                        "'passes': []}"));
    assert_int_equal(bundle.buffer_count, 5);
    assert_true(bundle.buffers[2].bytes > 0);
    assert_int_equal(bundle.buffers[3].bytes, 8);
    assert_int_equal(bundle.buffers[4].bytes, 16);
    assert_memory_equal(bundle.buffers[4].words, ((uint32_t[]){7, UINT32_MAX, 0x3f800000, 0}), 16);
}

TEST(bindings_take_ranges_and_places) {
    assert_ok(read_pass("'shader': 'a.comp', 'groups': [2, 3], 'bind': "
                        "['out', {'1': 'in', 'offset': 256, 'group': 1, 'binding': 5}]"));
    const Pass *pass = bundle.passes;
    assert_memory_equal(pass->groups, ((uint32_t[]){2, 3, 1}), sizeof pass->groups);
    assert_int_equal(pass->bindings[0].range.size, 512);
    const Binding *placed = pass_binding(pass, &(ShaderBinding){.set = 1, .binding = 5});
    assert_ptr_equal(placed, &pass->bindings[1]);
    assert_int_equal(placed->range.offset, 256);
    assert_int_equal(placed->range.size, 768);
}

TEST(passes_with_nothing_to_do_are_dropped) {
    assert_ok(read_plan("{'passes': [{'shader': 'a.comp', 'groups': [4, 0]}, "
                        "{'fill': {'1': 'out', 'size': 0}}, {'fill': 'out'}]}"));
    assert_int_equal(bundle.pass_count, 1);
    assert_string_equal(bundle.passes[0].name, "pass 3");
}

TEST(a_malformed_pass_is_named_with_its_fault) {
    static const char *const CASES[][2] = {
        {"'fill': 'oot'", "pass 'it': unknown buffer 'oot'; did you mean 'out'?"},
        {"'fill': 'fixed'", "a constant cannot be written"},
        {"'fill': 'out', 'value': 4294967296", "32-bit"},
        {"'fill': {'1': 'out', 'offset': 516}", "offset must be a whole number from 0 to 512"},
        {"'fill': {'1': 'out', 'offset': 8, 'size': 512}", "size must be a whole number"},
        {"'fill': {'1': 'out', 'offset': 2}", "multiples of 4"},
        {"'copy': {'from': 'in', 'to': 'out'}", "copies 1024 bytes into 512"},
        {"'copy': {'from': {'1': 'in', 'size': 8}, 'to': {'1': 'in', 'offset': 4}}", "overlap"},
        {"'copy': 'in'", "expected copy = {"},
        {"'groups': 1", "one of shader, fill and copy"},
        {"'shader': 'b.comp', 'groups': 1", "no shader 'b.comp'"},
        {"'shader': 'a.comp'", "either groups or indirect"},
        {"'shader': 'a.comp', 'groups': 1, 'indirect': 'in'", "either groups or indirect"},
        {"'shader': 'a.comp', 'groups': 1.5", "groups must be a whole number"},
        {"'shader': 'a.comp', 'groups': -1", "groups must be a whole number"},
        {"'shader': 'a.comp', 'groups': [1, 1, 1, 1]", "groups must be a whole number"},
        {"'shader': 'a.comp', 'group': 1", "did you mean 'groups'?"},
        {"'shader': 'a.comp', 'indirect': {'1': 'in', 'size': 8}", "needs 12 bytes"},
        {"'shader': 'a.comp', 'groups': 1, 'bind': ['in', {'1': 'out', 'binding': 0}]",
         "two buffers"},
        {"'shader': 'a.comp', 'groups': 1, 'defines': {'A B': 1}", "define 'A B'"},
        {"'shader': 'a.comp', 'groups': 1, 'defines': {'A': '1\\n#x'}", "define 'A'"},
        {"'shader': 'a.comp', 'groups': 1, 'push': ['x']", "push: a word"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_refused(read_pass(CASES[i][0]), ERROR_FAILED, CASES[i][1]);
}

TEST(a_malformed_plan_is_named_with_its_fault) {
    static const char *const CASES[][2] = {
        {"{}", "passes must be a list"},
        {"{'passes': {'1': {}, '3': {}}}", "no nil"},
        {"{'pases': []}", "did you mean 'passes'?"},
        {"{'scratch': {'in': 4}, 'passes': []}", "another buffer has this name"},
        {"{'scratch': {'big': 1e12}, 'passes': []}", "limit of 64 GiB"},
        {"{'scratch': ['a'], 'passes': []}", "names and values"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_refused(read_plan(CASES[i][0]), ERROR_FAILED, CASES[i][1]);
}

SUITE(bundle, CASE(buffers_are_padded_and_never_empty), CASE(bindings_take_ranges_and_places),
      CASE(passes_with_nothing_to_do_are_dropped), CASE(a_malformed_pass_is_named_with_its_fault),
      CASE(a_malformed_plan_is_named_with_its_fault))
