/* The messages of a hop: one wherever a sender's chunk meets a receiver's block. */
#include "plan.h"

#include <stdlib.h>

static MPI_Datatype part_type(const defft_mpi_plan *plan, defft_mpi_block part,
                              defft_mpi_block whole, axis_order order, outcome *o) {
    int sizes[AXES], counts[AXES], starts[AXES];
    for (int i = 0; i < AXES; i++) {
        int axis = order.axes[i];
        sizes[i] = (int)whole.count[axis];
        counts[i] = (int)part.count[axis];
        starts[i] = (int)(part.start[axis] - whole.start[axis]);
    }
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Datatype element =
        plan->problem.precision == DEFFT_F64 ? MPI_C_DOUBLE_COMPLEX : MPI_C_FLOAT_COMPLEX;
    if (note_mpi(
            o, MPI_Type_create_subarray(AXES, sizes, counts, starts, MPI_ORDER_C, element, &type)))
        note_mpi(o, MPI_Type_commit(&type));
    return type;
}

/* Only counts it, until the list has its memory. */
static void add_message(const defft_mpi_plan *plan, int h, int peer, int64_t index, bool sending,
                        message_list *list, outcome *o) {
    const route *r = &plan->route;
    defft_mpi_block sent = route_block(r, h, sending ? plan->me : peer, true);
    defft_mpi_block chunk = hop_chunk(&r->hops[h], sent, index);
    defft_mpi_block target = route_block(r, h + 1, sending ? peer : plan->me, false);
    defft_mpi_block part = block_overlap(chunk, target);
    if (part.elements == 0)
        return;
    if (list->items)
        list->items[list->count] = (message){
            peer, index, part_type(plan, part, sending ? chunk : target, r->hops[h + 1].order, o)};
    list->count++;
}

/* Each rank starts with a different peer, so that none is flooded, and ends with itself. */
static void add_messages(const defft_mpi_plan *plan, int h, bool sending, message_list *list,
                         outcome *o) {
    int64_t most_chunks =
        hop_chunk_count(&plan->route.hops[h], route_block(&plan->route, h, 0, true));
    list->count = 0;
    for (int64_t index = 0; index < most_chunks; index++)
        for (int turn = 1; turn <= plan->ranks; turn++)
            add_message(plan, h, (plan->me + turn) % plan->ranks, index, sending, list, o);
}

static void fill_list(const defft_mpi_plan *plan, int h, bool sending, message_list *list,
                      outcome *o) {
    add_messages(plan, h, sending, list, o);
    list->requests = allocate_or_refuse(o, list->count, sizeof(MPI_Request));
    list->items = allocate_or_refuse(o, list->count, sizeof(message));
    add_messages(plan, h, sending, list, o);
}

void list_messages(defft_mpi_plan *plan, int h, outcome *o) {
    fill_list(plan, h, true, &plan->steps[h].sends, o);
    fill_list(plan, h, false, &plan->steps[h].receives, o);
}

void free_messages(message_list *list) {
    for (int i = 0; list->items && i < list->count; i++)
        if (list->items[i].type != MPI_DATATYPE_NULL)
            MPI_Type_free(&list->items[i].type);
    free(list->items);
    free(list->requests);
}
