#include "ir/print_c.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const ir_code *ir;
    const c_names *names;
    text *out;
    bool *printed;
} c_printer;

static const char *const operators[IR_OP_COUNT] = {[IR_ADD] = "+", [IR_SUB] = "-", [IR_MUL] = "*"};

static bool is_real(const ir_node *node) { return node->type == IR_F32 || node->type == IR_F64; }

static void print_expression(const c_printer *p, const ir_node *node) {
    const ir_ref *v = node->args;
    if (operators[node->op])
        text_add(p->out, "v%d %s v%d", v[0], operators[node->op], v[1]);
    else if (node->op == IR_FMA)
        text_add(p->out, "v%d * v%d + v%d", v[0], v[1], v[2]);
    else if (node->op == IR_NEG || node->op == IR_CONVERT)
        text_add(p->out, "%sv%d", node->op == IR_NEG ? "-" : "", v[0]);
    else if (node->op == IR_PART)
        text_add(p->out, "v%d.%s", v[0], node->integer ? "im" : "re");
    else if (node->op == IR_PARAM)
        text_add(p->out, "%s(%s)", is_real(node) ? "splat" : "(intptr_t)",
                 p->names->params[node->integer]);
    else if (node->op == IR_CONST && is_real(node))
        text_add(p->out, "splat(%a)", node->real);
    else if (node->op == IR_CONST)
        text_add(p->out, "%" PRId64, node->integer);
    else
        p->out->failed = true;
}

static void print_statement(const c_printer *p, ir_ref ref) {
    const ir_node *node = ir_at(p->ir, ref);
    const ir_ref *v = node->args;
    if (node->op == IR_LOAD) {
        text_add(p->out, "const point v%d = %s(v%d + %" PRId64 ");\n", ref,
                 p->names->load[node->access.space], v[0], node->integer);
    } else if (node->op == IR_STORE) {
        text_add(p->out, "%s(v%d + %" PRId64 ", (point){v%d, v%d});\n",
                 p->names->store[node->access.space], v[0], node->integer, v[2], v[3]);
    } else {
        text_add(p->out, "const %s v%d = ", is_real(node) ? "vector" : "intptr_t", ref);
        print_expression(p, node);
        text_add(p->out, ";\n");
    }
}

/* Whether a value is printed, or needs no more than a sign or a uniform factor. */
static bool is_at_hand(const c_printer *p, ir_ref ref) {
    const ir_node *node = ir_at(p->ir, ref);
    if (p->printed[ref] || node->op == IR_CONST || node->op == IR_PARAM)
        return true;
    if (node->op == IR_NEG || node->op == IR_CONVERT)
        return is_at_hand(p, node->args[0]);
    return node->op == IR_MUL && is_at_hand(p, node->args[0]) && is_at_hand(p, node->args[1]);
}

static void print_with_operands(const c_printer *p, ir_ref ref) {
    const ir_node *node = ir_at(p->ir, ref);
    if (!ref || p->printed[ref] || node->type == IR_BOOL)
        return;
    for (int i = 0; i < IR_MAX_ARGS; i++)
        print_with_operands(p, node->args[i]);
    print_statement(p, ref);
    p->printed[ref] = true;
}

static void print_ready_stores(const c_printer *p, ir_ref from) {
    for (ir_ref ref = from; ref < p->ir->count; ref++) {
        const ir_node *node = ir_at(p->ir, ref);
        if (node->live && node->op == IR_STORE && is_at_hand(p, node->args[2]) &&
            is_at_hand(p, node->args[3]))
            print_with_operands(p, ref);
    }
}

void c_print(const ir_code *ir, ir_ref first_eager, const c_names *names, text *out) {
    c_printer p = {ir, names, out, calloc((size_t)ir->count, sizeof(bool))};
    if (!p.printed) {
        out->failed = true;
        return;
    }
    for (ir_ref ref = first_eager; ref < ir->count; ref++) {
        if (ir_at(ir, ref)->live)
            print_with_operands(&p, ref);
        print_ready_stores(&p, ref);
    }
    free(p.printed);
}
