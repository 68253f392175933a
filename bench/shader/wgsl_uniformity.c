/* The uniformity analysis of the WGSL specification, for barriers. Browsers apply it and naga does
 * not. One walk over the tokens builds a graph of what each value, and the flow of control at each
 * point, depends on. No barrier may then reach a node that differs between invocations. Where the
 * specification summarises a function, this walks it again at each call. On the way it notes
 * the few other things that naga allows and WGSL does not. */
#include "shader/wgsl.h"

#include <string.h>

/* WGSL promises to take braces 127 deep, and Chrome takes no more. */
enum { DEEPEST_BRACES = 127, DEEPEST_WALK = 1024, MOST_STEPS = 1 << 25 };

typedef const WgslToken *Token;
typedef uint32_t NodeId; /* 0 is the same everywhere */

typedef struct {
    NodeId inputs[2];
    Token varying;  /* the name of what differs between invocations, if this node does */
    bool is_shared; /* it is a load of workgroup memory */
} Node;

typedef enum { NO_MEMORY, LOCAL, READ_ONLY, SHARED, WRITABLE } Memory;

/* A plain value, or a reference or pointer to memory; `node` then stands for the address. */
typedef struct {
    NodeId node;
    Memory memory;
    size_t slot; /* of a local variable */
    Token name;
    bool is_pointer, is_part;
} Value;

typedef struct {
    const char *name;
    Value value;
    Token declaration; /* the name of a function or struct */
    size_t hidden;     /* the symbol that had this name before, or 0 */
} Symbol;

/* The local variables where some ways through the code meet. */
typedef struct {
    NodeId *contents;
    size_t count;
    bool reached;
} Meeting;

typedef struct {
    Token barrier;
    NodeId node;
} Demand;

typedef struct {
    Arena *arena;
    Token at;
    LIST_OF(Node) nodes;
    LIST_OF(Demand) demands;
    LIST_OF(Symbol) symbols;
    json_t *newest;        /* the symbol for each name */
    size_t globals, frame; /* symbols between these belong to callers */
    LIST_OF(NodeId) contents;
    NodeId flow, result;
    Meeting *breaks, *continues, *returns;
    size_t depth, steps;
    Token fault;
    const char *objection; /* to `fault` */
} Walk;

/* The ways in which a statement can end. */
enum { NEXT = 1, BREAK = 2, CONTINUE = 4, RETURN = 8 };

static NodeId add_node(Walk *walk, Node node) {
    LIST_ADD(walk->arena, walk->nodes, node);
    return (NodeId)(walk->nodes.count - 1);
}

static NodeId join(Walk *walk, NodeId a, NodeId b) {
    return a == b || !b ? a : !a ? b : add_node(walk, (Node){.inputs = {a, b}});
}

static bool is_exhausted(const Walk *walk) {
    return walk->steps + 16 * walk->nodes.count > MOST_STEPS;
}

/* False once the module has proved too deep or too large, which unwinds the walk. */
static bool descend(Walk *walk) {
    walk->steps += walk->depth < DEEPEST_WALK ? 16 : MOST_STEPS;
    walk->depth += !is_exhausted(walk);
    return !is_exhausted(walk);
}

static bool take(Walk *walk, const char *text) {
    bool found = token_is(walk->at, text);
    walk->at += found;
    return found;
}

static void skip_attributes(Walk *walk) {
    while (take(walk, "@"))
        walk->at = (token_is(walk->at + 1, "(") ? walk->at[1].close : walk->at) + 1;
}

/* The token after <...>, if that starts at `token`. */
static Token after_template(Token token) {
    for (size_t open = 0; *token->start && (open || token_is(token, "<"));) {
        open = open + token_is(token, "<") - token_is(token, ">");
        token = (token->close ? token->close : token) + 1;
    }
    return token;
}

static size_t newest_symbol(const Walk *walk, Token name) {
    return (size_t)json_integer_value(
        json_object_getn(walk->newest, name->start, (size_t)(name->end - name->start)));
}

static void declare(Walk *walk, Token name, Value value, Token declaration) {
    Symbol symbol = {token_text(walk->arena, name), value, declaration, newest_symbol(walk, name)};
    json_object_set_new_nocheck(walk->newest, symbol.name,
                                json_integer((json_int_t)walk->symbols.count));
    LIST_ADD(walk->arena, walk->symbols, symbol);
}

/* Symbol 0, which has no name, stands for all that is built in. */
static Symbol look_up(const Walk *walk, Token name) {
    size_t index = newest_symbol(walk, name);
    while (index >= walk->globals && index < walk->frame)
        index = walk->symbols.items[index].hidden;
    return walk->symbols.items[index];
}

static void leave_scope(Walk *walk, size_t symbols) {
    while (walk->symbols.count > symbols) {
        const Symbol *symbol = &walk->symbols.items[--walk->symbols.count];
        json_object_set_new_nocheck(walk->newest, symbol->name,
                                    json_integer((json_int_t)symbol->hidden));
        if (symbol->value.memory == LOCAL && !symbol->value.is_pointer)
            walk->contents.count--;
    }
}

static void arrive(Walk *walk, Meeting *meeting) {
    size_t count = walk->contents.count;
    walk->steps += count;
    if (!meeting->reached)
        *meeting = (Meeting){arena_allocate(walk->arena, count, sizeof(NodeId)), count, true};
    meeting->count = MIN(meeting->count, count);
    for (size_t i = 0; i < meeting->count; i++)
        meeting->contents[i] = join(walk, meeting->contents[i], walk->contents.items[i]);
}

static void depart(Walk *walk, const Meeting *meeting) {
    for (size_t i = 0; i < MIN(meeting->count, walk->contents.count); i++)
        walk->contents.items[i] = meeting->contents[i];
}

static NodeId load(Walk *walk, Value value) {
    if (value.is_pointer || value.memory == NO_MEMORY || value.memory == READ_ONLY)
        return value.node;
    if (value.memory == LOCAL)
        return join(walk, value.node, walk->contents.items[value.slot]);
    return add_node(walk, (Node){{value.node, walk->flow}, value.name, value.memory == SHARED});
}

static Value loaded(Walk *walk, Value value) {
    return value.is_pointer ? value : (Value){.node = load(walk, value)};
}

static void object(Walk *walk, Token fault, const char *objection) {
    if (!walk->fault) {
        walk->fault = fault;
        walk->objection = objection;
    }
}

typedef enum { NO_OPERATOR, ARITHMETIC, SHIFT, COMPARISON, LOGICAL, BITWISE } OperatorKind;

/* The operators so far of one expression. */
typedef struct {
    OperatorKind last;
    char connective; /* the sign of the logical or bitwise ones */
    bool compares;   /* since the last logical one */
} Operators;

static OperatorKind kind_of(const char *sign) {
    bool doubled = sign[0] == sign[1];
    if (strchr("&|^", *sign))
        return doubled ? LOGICAL : BITWISE;
    if (strchr("<>", *sign) && doubled)
        return SHIFT;
    return strchr("<>=!", *sign) ? COMPARISON : ARITHMETIC;
}

/* False where WGSL's grammar wants parentheses. */
static bool add_operator(Operators *seen, const char *sign) {
    OperatorKind kind = kind_of(sign), last = seen->last;
    bool connects = kind >= LOGICAL;
    bool clashes = (last && (kind == BITWISE) != (last == BITWISE)) ||
                   (last && MAX(kind, last) == SHIFT) || (kind == COMPARISON && seen->compares) ||
                   (connects && seen->connective && seen->connective != *sign);
    seen->last = kind;
    seen->compares = !connects && (seen->compares || kind == COMPARISON);
    if (connects)
        seen->connective = *sign;
    return !clashes;
}

/* NOLINTBEGIN(misc-no-recursion): descend() bounds it */

static Value expression(Walk *walk);
static unsigned block(Walk *walk);

/* The name of the parameter at `*token`, which moves on to the next; NULL after the last. */
static Token next_parameter(Token *token) {
    Token colon = token_find(*token, ":)");
    if (!token_is(colon, ":"))
        return NULL;
    *token = after_template(colon + 2);
    return colon - 1;
}

static NodeId call_function(Walk *walk, Token name, const Value *arguments, size_t count) {
    Token back = walk->at, parameters = name + 2;
    size_t frame = walk->frame;
    NodeId flow = walk->flow, result = walk->result;
    Meeting returns = {0}, *outer = walk->returns;
    walk->frame = walk->symbols.count;
    walk->returns = &returns;
    walk->result = 0;
    for (size_t i = 0; i < count; i++)
        declare(walk, next_parameter(&parameters), arguments[i], NULL);
    walk->at = token_find(name + 1, "{");
    if (block(walk) & NEXT)
        arrive(walk, &returns);
    leave_scope(walk, walk->frame);
    depart(walk, &returns);
    NodeId returned = walk->result;
    walk->at = back;
    walk->frame = frame;
    walk->returns = outer;
    walk->flow = flow;
    walk->result = result;
    return returned;
}

static bool starts_with(Token token, const char *start) {
    return strncmp(token->start, start, strlen(start)) == 0;
}

static NodeId call(Walk *walk, Token name, Symbol callee) {
    Token close = walk->at->close;
    LIST_OF(Value) arguments = {0};
    Value last = {0};
    NodeId all = 0;
    for (walk->at++; walk->at < close && !is_exhausted(walk); walk->at++) {
        last = loaded(walk, expression(walk));
        LIST_ADD(walk->arena, arguments, last);
        all = join(walk, all, last.node);
    }
    walk->at = close + 1;
    if (callee.declaration && token_is(callee.declaration - 1, "fn"))
        return call_function(walk, callee.declaration, arguments.items, arguments.count);
    if (callee.name)
        return all;
    if (token_is(name, "workgroupBarrier") || token_is(name, "storageBarrier") ||
        token_is(name, "textureBarrier") || token_is(name, "workgroupUniformLoad")) {
        LIST_ADD(walk->arena, walk->demands, (Demand){name, join(walk, walk->flow, all)});
        return 0;
    }
    if (token_is(name, "subgroupBarrier"))
        object(walk, name, "WGSL has no subgroupBarrier");
    if (token_is(name, "atomicLoad")) {
        last.is_pointer = false;
        return load(walk, last);
    }
    if (starts_with(name, "atomic") || starts_with(name, "subgroup") || starts_with(name, "quad"))
        return add_node(walk, (Node){.varying = name});
    return all;
}

static Value primary(Walk *walk) {
    Token first = walk->at++;
    if (token_is(first, "(")) {
        Value inner = expression(walk);
        walk->at = first->close + 1;
        return inner;
    }
    Symbol symbol = look_up(walk, first);
    bool is_number = strchr(".0123456789", *first->start) != NULL;
    if (!symbol.name && !is_number)
        walk->at = after_template(walk->at);
    if (token_is(walk->at, "("))
        return (Value){.node = call(walk, first, symbol)};
    if (token_is(first, ".") && token_is_word(walk->at))
        walk->at++;
    if (!symbol.value.is_pointer)
        symbol.value.name = first;
    return symbol.value;
}

static Value operand(Walk *walk) {
    if (!descend(walk))
        return (Value){0};
    Value value;
    char sign = *walk->at->start;
    if (sign && strchr("&*-!~", sign)) {
        walk->at++;
        value = operand(walk);
        if (sign == '&' || sign == '*')
            value.is_pointer = sign == '&';
        else
            value = loaded(walk, value);
    } else {
        value = primary(walk);
    }
    while (!is_exhausted(walk) && (token_is(walk->at, ".") || token_is(walk->at, "["))) {
        Token open = walk->at++;
        if (open->close)
            value.node = join(walk, value.node, load(walk, expression(walk)));
        /* The point of a number such as `1.` has no word after it. */
        walk->at = open->close ? open->close + 1 : walk->at + token_is_word(walk->at);
        value.is_part = true;
        value.is_pointer = false;
    }
    walk->depth--;
    return value;
}

/* Precedence does not matter, since a result depends on all operands alike. */
static Value expression(Walk *walk) {
    NodeId flow = walk->flow;
    Value value = operand(walk);
    Operators operators = {0};
    while (!is_exhausted(walk) && !strchr(",;:)]{}@", *walk->at->start)) {
        NodeId left = load(walk, value);
        const char *sign = walk->at->start;
        if (!add_operator(&operators, sign))
            object(walk, walk->at, "WGSL needs parentheses to mix these operators");
        if (operators.last == LOGICAL)
            walk->flow = join(walk, walk->flow, left);
        walk->at += 1 + (operators.last == LOGICAL || operators.last == SHIFT || sign[1] == '=');
        value = (Value){.node = join(walk, left, load(walk, operand(walk)))};
    }
    walk->flow = flow;
    return value;
}

static void declaration(Walk *walk) {
    bool is_variable = token_is(walk->at, "var");
    Token name = after_template(walk->at + 1);
    walk->at = token_find(name, "=;");
    Value value = take(walk, "=") ? loaded(walk, expression(walk)) : (Value){0};
    if (is_variable) {
        LIST_ADD(walk->arena, walk->contents, join(walk, walk->flow, value.node));
        value = (Value){.memory = LOCAL, .slot = walk->contents.count - 1};
    }
    declare(walk, name, value, NULL);
}

/* A declaration, call, assignment, increment or nothing, up to its semicolon or bracket. */
static void simple_statement(Walk *walk) {
    Token first = walk->at, end = token_find(first, ";)}");
    if (token_is(first, "let") || token_is(first, "var") || token_is(first, "const")) {
        declaration(walk);
    } else if (first < end && !token_is(first, "const_assert")) {
        Value target = operand(walk);
        bool replaces = token_is(walk->at, "=") && !target.is_part;
        NodeId stored = join(walk, walk->flow, target.node);
        walk->at = token_find(walk->at, "=;)}");
        if (take(walk, "="))
            stored = join(walk, stored, load(walk, expression(walk)));
        if (target.memory == LOCAL) {
            NodeId *content = &walk->contents.items[target.slot];
            *content = replaces ? stored : join(walk, stored, *content);
        }
    }
    walk->at = end;
}

static void branch_on_expression(Walk *walk) {
    NodeId condition = load(walk, expression(walk));
    walk->flow = join(walk, walk->flow, condition);
}

static unsigned statement(Walk *walk);

/* The alternatives of an `if` or a `switch`. Control converges after them only if all lead there.
 */
typedef struct {
    NodeId before, inside, after;
    Meeting start, end;
    unsigned ends;
} Choice;

static Choice begin_choice(Walk *walk) {
    Choice choice = {.before = walk->flow};
    branch_on_expression(walk);
    choice.inside = walk->flow;
    arrive(walk, &choice.start);
    return choice;
}

static void end_alternative(Walk *walk, Choice *choice, unsigned ends) {
    if (ends & NEXT)
        arrive(walk, &choice->end);
    choice->ends |= ends;
    choice->after = join(walk, choice->after, walk->flow);
    walk->flow = choice->inside;
    depart(walk, &choice->start);
}

static unsigned end_choice(Walk *walk, const Choice *choice) {
    depart(walk, &choice->end);
    walk->flow = choice->ends == NEXT ? choice->before : choice->after;
    return choice->ends;
}

static unsigned if_statement(Walk *walk) {
    Choice choice = begin_choice(walk);
    end_alternative(walk, &choice, block(walk));
    end_alternative(walk, &choice, take(walk, "else") ? statement(walk) : NEXT);
    return end_choice(walk, &choice);
}

static unsigned switch_statement(Walk *walk) {
    Choice choice = begin_choice(walk);
    Meeting *outer = walk->breaks;
    Token open = token_find(walk->at, "{");
    walk->breaks = &choice.end;
    for (walk->at = open + 1; walk->at < open->close;)
        end_alternative(walk, &choice, block(walk));
    walk->at++;
    walk->breaks = outer;
    if (choice.ends & BREAK)
        choice.ends = (choice.ends & ~(unsigned)BREAK) | NEXT;
    return end_choice(walk, &choice);
}

/* Up to the end of a block or its `continuing`. What cannot be reached is passed over. */
static unsigned statements(Walk *walk, Token close) {
    unsigned ends = NEXT;
    while (walk->at < close && !token_is(walk->at, "continuing")) {
        if ((ends & NEXT) && !is_exhausted(walk))
            ends = (ends & ~(unsigned)NEXT) | statement(walk);
        else
            walk->at = (walk->at->close ? walk->at->close : walk->at) + 1;
    }
    return ends;
}

/* The next block, after any attributes or case selectors. */
static unsigned block(Walk *walk) {
    Token open = token_find(walk->at, "{");
    size_t symbols = walk->symbols.count;
    walk->at = open + (open->close != NULL);
    unsigned ends = statements(walk, open->close ? open->close : open);
    leave_scope(walk, symbols);
    walk->at = open->close ? open->close + 1 : open;
    return ends;
}

static unsigned loop_statement(Walk *walk) {
    Token keyword = walk->at++, open = token_find(walk->at, "{"), update = NULL;
    size_t symbols = walk->symbols.count;
    if (token_is(keyword, "for")) {
        walk->at++;
        simple_statement(walk);
        update = token_find(++walk->at, ";") + 1;
    }
    /* A node for the flow and for each variable, whose second input is the turn before. */
    NodeId before = walk->flow, first = walk->flow = add_node(walk, (Node){.inputs = {before}});
    size_t variables = walk->contents.count;
    LIST_EACH(content, walk->contents)
        *content = add_node(walk, (Node){.inputs = {*content}});

    Meeting breaks = {0}, continues = {0}, *outer[] = {walk->breaks, walk->continues};
    walk->breaks = &breaks;
    walk->continues = &continues;
    if (!token_is(keyword, "loop") && !token_is(walk->at, ";")) {
        branch_on_expression(walk);
        arrive(walk, &breaks);
    }
    walk->at = update ? open : open + 1;
    unsigned ends = update ? block(walk) : statements(walk, open->close);
    if (ends & NEXT)
        arrive(walk, &continues);
    if (continues.reached) {
        depart(walk, &continues);
        if (update) {
            walk->at = update;
            simple_statement(walk);
        } else if (take(walk, "continuing")) {
            block(walk);
        }
        walk->nodes.items[first].inputs[1] = walk->flow;
        for (size_t i = 0; i < variables; i++)
            walk->nodes.items[first + 1 + i].inputs[1] = walk->contents.items[i];
    }
    leave_scope(walk, symbols);
    depart(walk, &breaks);
    walk->at = open->close + 1;
    walk->breaks = outer[0];
    walk->continues = outer[1];
    walk->flow = ends & RETURN ? walk->flow : before;
    return (ends & RETURN) | (breaks.reached ? NEXT : 0);
}

static unsigned plain_statement(Walk *walk) {
    unsigned ends = NEXT;
    if (take(walk, "return")) {
        NodeId value = token_is(walk->at, ";") ? 0 : load(walk, expression(walk));
        walk->result = join(walk, walk->result, join(walk, walk->flow, value));
        arrive(walk, walk->returns);
        ends = RETURN;
    } else if (take(walk, "break")) {
        ends = take(walk, "if") ? BREAK | NEXT : BREAK;
        if (ends & NEXT)
            branch_on_expression(walk);
        arrive(walk, walk->breaks);
    } else if (take(walk, "continue")) {
        arrive(walk, walk->continues);
        ends = CONTINUE;
    } else {
        simple_statement(walk);
    }
    walk->at++;
    return ends;
}

static unsigned statement(Walk *walk) {
    if (!descend(walk))
        return NEXT;
    skip_attributes(walk);
    Token first = walk->at;
    bool loops = token_is(first, "loop") || token_is(first, "for") || token_is(first, "while");
    unsigned ends = token_is(first, "{")   ? block(walk)
                    : loops                ? loop_statement(walk)
                    : take(walk, "if")     ? if_statement(walk)
                    : take(walk, "switch") ? switch_statement(walk)
                                           : plain_statement(walk);
    walk->depth--;
    return ends;
}

/* NOLINTEND(misc-no-recursion) */

static Memory memory_of(Token var) {
    Token space = var + 2;
    if (token_is(space, "workgroup"))
        return SHARED;
    return token_is(space, "private") || token_is(space + 2, "read_write") ? WRITABLE : READ_ONLY;
}

static void declare_globals(Walk *walk, Token token) {
    LIST_ADD(walk->arena, walk->symbols, (Symbol){0});
    for (; *token->start; token = (token->close ? token->close : token) + 1) {
        if (token_is(token, "var"))
            declare(walk, after_template(token + 1), (Value){.memory = memory_of(token)}, NULL);
        else if (token_is(token, "fn") || token_is(token, "struct"))
            declare(walk, token + 1, (Value){0}, token + 1);
        else if (token_is(token, "const") || token_is(token, "override") ||
                 token_is(token, "alias"))
            declare(walk, token + 1, (Value){0}, NULL);
    }
    walk->globals = walk->frame = walk->symbols.count;
}

static Token varying_builtin(Token token, Token end) {
    for (; token < end; token++)
        if (token_is(token, "@") && token_is(token + 1, "builtin") &&
            !token_is(token + 3, "workgroup_id") && !token_is(token + 3, "num_workgroups") &&
            !token_is(token + 3, "subgroup_size") && !token_is(token + 3, "num_subgroups"))
            return token + 3;
    return NULL;
}

/* One built-in that varies spoils the whole struct that holds it. */
static void walk_function(Walk *walk, Token name) {
    LIST_OF(Value) arguments = {0};
    for (Token from = name + 2, to = from, parameter; (parameter = next_parameter(&to));
         from = to) {
        Token varying = varying_builtin(from, to), type = look_up(walk, parameter + 2).declaration;
        if (type)
            varying = varying_builtin(type, type[1].close);
        LIST_ADD(walk->arena, arguments,
                 (Value){.node = add_node(walk, (Node){.varying = varying})});
    }
    call_function(walk, name, arguments.items, arguments.count);
}

/* The first thing that `start` depends on and that varies; NULL for none. */
static Token find_varying(Walk *walk, NodeId start, bool *seen, Uniformity *mended) {
    LIST_OF(NodeId) waiting = {0};
    LIST_ADD(walk->arena, waiting, start);
    for (size_t i = 0; i < waiting.count; i++) {
        const Node *node = &walk->nodes.items[waiting.items[i]];
        if (seen[waiting.items[i]])
            continue;
        seen[waiting.items[i]] = true;
        if (node->is_shared && mended)
            LIST_ADD(walk->arena, mended->shared_loads, node->varying->start);
        else if (node->varying)
            return node->varying;
        LIST_ADD(walk->arena, waiting, node->inputs[0]);
        LIST_ADD(walk->arena, waiting, node->inputs[1]);
    }
    return NULL;
}

Uniformity wgsl_uniformity(Arena *arena, const char *code, bool mend) {
    Token tokens = wgsl_tokens(arena, code);
    size_t braces = 0;
    for (Token token = tokens; *token->start; token++) {
        braces = braces + token_is(token, "{") - token_is(token, "}");
        if (braces > DEEPEST_BRACES)
            return (Uniformity){.problem = "blocks are nested more than 127 deep",
                                .line = wgsl_line_at(code, token->start)};
    }
    Walk walk = {.arena = arena, .newest = arena_json(arena, json_object())};
    add_node(&walk, (Node){0});
    declare_globals(&walk, tokens);
    for (size_t i = 1; i < walk.globals; i++) {
        Token name = walk.symbols.items[i].declaration;
        if (name && token_is(name - 1, "fn"))
            walk_function(&walk, name);
    }
    if (is_exhausted(&walk))
        return (Uniformity){.problem = "it is too large to check that its barriers are uniform"};
    if (walk.fault)
        return (Uniformity){.problem = walk.objection,
                            .line = wgsl_line_at(code, walk.fault->start)};

    Uniformity found = {0};
    bool *seen = arena_allocate(arena, walk.nodes.count, sizeof *seen);
    LIST_EACH(demand, walk.demands) {
        Token varying = find_varying(&walk, demand->node, seen, mend ? &found : NULL);
        if (!varying)
            continue;
        found.line = wgsl_line_at(code, demand->barrier->start);
        found.problem = arena_format(arena,
                                     "a barrier depends on '%s', which WGSL's uniformity rules "
                                     "take to differ between invocations",
                                     token_text(arena, varying));
        break;
    }
    return found;
}
