//! verdict: failed
//! finding: out-of-bounds
//! why: the loop follows the next pointer of a node that it has just freed
#include <cstdlib>

struct Cell {
    int value;
    Cell *next;
};

__device__ __noinline__ Cell *push(Cell *head, int value) {
    Cell *cell = (Cell *)malloc(sizeof(Cell));
    cell->value = value;
    cell->next = head;
    return cell;
}

__global__ void add(int *a, int *b, int *c) {
    Cell *p = push(push(nullptr, *a), *b);
    int sum = 0;
    while (p != nullptr) {
        sum += p->value;
        free(p);
        p = p->next; //! here
    }
    *c = sum;
}
