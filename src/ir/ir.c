/* The node array: appending, sharing within scopes, and liveness. */
#include "ir/builder.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 4096, MAX_DEPTH = 16 };

struct ir_builder {
    int32_t capacity;
    ir_ref *older;          /* for each shared node, the next in its bucket */
    ir_ref newest[BUCKETS]; /* chains run from new to old, so a scope's nodes come first */
    ir_ref scope_start[MAX_DEPTH];
    int depth;
    ir_ref barriers[2]; /* the latest, and the one before */
};

static bool grow(ir_code *ir) {
    struct ir_builder *b = ir->builder;
    int32_t capacity = b->capacity ? 2 * b->capacity : 2048;
    ir_node *nodes = realloc(ir->nodes, (size_t)capacity * sizeof *nodes);
    if (!nodes)
        return false;
    ir->nodes = nodes;
    ir_ref *older = realloc(b->older, (size_t)capacity * sizeof *older);
    if (!older)
        return false;
    b->older = older;
    b->capacity = capacity;
    if (ir->count == 0)
        nodes[ir->count++] = (ir_node){.op = IR_NOP};
    return true;
}

static bool has_room(ir_code *ir) {
    if (!ir->failed && !ir->builder)
        ir->builder = calloc(1, sizeof *ir->builder);
    if (ir->failed || !ir->builder || (ir->count == ir->builder->capacity && !grow(ir)))
        ir->failed = true;
    return !ir->failed;
}

const ir_node *ir_at(const ir_code *ir, ir_ref ref) {
    static const ir_node nothing;
    return ref ? &ir->nodes[ref] : &nothing;
}

ir_ref ir_append(ir_code *ir, ir_node node) {
    if (!has_room(ir))
        return 0;
    ir->nodes[ir->count] = node;
    return ir->count++;
}

static uint32_t bucket_of(const ir_node *node) {
    uint64_t hash = (uint64_t)node->integer ^ ((uint64_t)node->op << 40);
    for (int i = 0; i < IR_MAX_ARGS; i++)
        hash = (hash + (uint64_t)node->args[i]) * 0x9E3779B97F4A7C15U;
    return (uint32_t)(hash >> 40) % BUCKETS;
}

static bool same_node(const ir_node *a, const ir_node *b) {
    return a->op == b->op && a->type == b->type && a->integer == b->integer &&
           memcmp(a->args, b->args, sizeof a->args) == 0 &&
           memcmp(&a->access, &b->access, sizeof a->access) == 0;
}

ir_ref ir_share(ir_code *ir, ir_node node) {
    if (!has_room(ir))
        return 0;
    struct ir_builder *b = ir->builder;
    uint32_t bucket = bucket_of(&node);
    /* A load kept across two barriers would hold registers for a whole stage. */
    ir_ref oldest = node.op == IR_LOAD ? b->barriers[1] : 0;
    for (ir_ref ref = b->newest[bucket]; ref > oldest; ref = b->older[ref])
        if (same_node(&ir->nodes[ref], &node))
            return ref;
    ir_ref ref = ir_append(ir, node);
    b->older[ref] = b->newest[bucket];
    b->newest[bucket] = ref;
    return ref;
}

static void close_scope(ir_code *ir) {
    struct ir_builder *b = ir->builder;
    ir_ref start = b->scope_start[--b->depth];
    for (ir_ref ref = ir->count - 1; ref > start; ref--) {
        uint32_t bucket = bucket_of(&ir->nodes[ref]);
        if (b->newest[bucket] == ref)
            b->newest[bucket] = b->older[ref];
    }
}

void ir_effect(ir_code *ir, ir_op op, ir_ref a, ir_ref b) {
    ir_ref ref = ir_append(ir, (ir_node){.op = op, .args = {a, b}});
    if (!ref)
        return;
    if (op == IR_ELSE || op == IR_END_IF || op == IR_END_LOOP)
        close_scope(ir);
    if (op == IR_IF || op == IR_ELSE || op == IR_LOOP)
        ir->builder->scope_start[ir->builder->depth++] = ref;
    if (op == IR_BARRIER || op == IR_INBOX_WAIT) {
        ir->builder->barriers[1] = ir->builder->barriers[0];
        ir->builder->barriers[0] = ref;
    }
}

void ir_barrier(ir_code *ir, int threads) {
    ir_effect(ir, IR_BARRIER, 0, 0);
    if (!ir->failed)
        ir->nodes[ir->count - 1].integer = threads;
}

ir_ref ir_variable(ir_code *ir, ir_type type) {
    return ir_append(ir, (ir_node){.op = IR_VARIABLE, .type = type, .high = INT32_MAX});
}

ir_ref ir_get(ir_code *ir, ir_ref variable) {
    ir_node node = *ir_at(ir, variable);
    node.op = IR_GET;
    node.args[0] = variable;
    return ir_append(ir, node);
}

static void free_builder(ir_code *ir) {
    if (ir->builder)
        free(ir->builder->older);
    free(ir->builder);
    ir->builder = NULL;
}

bool ir_finish(ir_code *ir) {
    free_builder(ir);
    for (ir_ref ref = ir->count - 1; ref > 0; ref--) {
        ir_node *node = &ir->nodes[ref];
        node->live |= node->op >= IR_SET;
        for (int i = 0; node->live && i < IR_MAX_ARGS; i++)
            if (node->args[i])
                ir->nodes[node->args[i]].live = true;
    }
    return !ir->failed;
}

void ir_free(ir_code *ir) {
    free_builder(ir);
    free(ir->nodes);
    *ir = (ir_code){0};
}
