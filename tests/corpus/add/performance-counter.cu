//! verdict: needs-review
//! why: it is correct, but the simulator has none of a card's performance counters
__global__ void add(int *a, int *b, int *c) {
  unsigned events;
  asm volatile("mov.u32 %0, %%pm0;" : "=r"(events));
  *c = *a + *b;
}
