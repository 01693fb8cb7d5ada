//! verdict: passed
//! why: the constant program pushes two values before it pops any, so no unset stack slot is read
enum Op : unsigned char { PUSH_A, PUSH_B, NEGATE, SWAP, SUBTRACT, DUP, DROP, STORE };
__constant__ Op program[] = {PUSH_B, NEGATE, PUSH_A, SWAP, SUBTRACT, DUP, DROP, STORE};

__global__ void add(int *a, int *b, int *c) {
    long long stack[8];
    long long held;
    int top = 0;
    int pc = 0;
next:
    switch (program[pc++]) {
    case PUSH_A:
        stack[top++] = *a;
        goto next;
    case PUSH_B:
        stack[top++] = *b;
        goto next;
    case NEGATE:
        stack[top - 1] = -stack[top - 1];
        goto next;
    case SWAP:
        held = stack[top - 1];
        stack[top - 1] = stack[top - 2];
        stack[top - 2] = held;
        goto next;
    case SUBTRACT:
        top--;
        stack[top - 1] -= stack[top];
        goto next;
    case DUP:
        stack[top] = stack[top - 1];
        top++;
        goto next;
    case DROP:
        top--;
        goto next;
    case STORE:
        *c = (int)stack[top - 1];
    }
}
