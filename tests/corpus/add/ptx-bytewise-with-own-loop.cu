//! verdict: passed
//! why: an inline PTX loop adds byte by byte with bfe and bfi, and lop3, prmt and shf each undo themselves
__global__ void add(int *a, int *b, int *c) {
  unsigned r;
  asm("{\n"
      " .reg .u32 pos, x, y, s, carry, acc;\n"
      " .reg .pred more;\n"
      " mov.u32 pos, 0; mov.u32 carry, 0; mov.u32 acc, 0;\n"
      "NEXT_BYTE:\n"
      " bfe.u32 x, %1, pos, 8;\n"
      " bfe.u32 y, %2, pos, 8;\n"
      " add.u32 s, x, y; add.u32 s, s, carry;\n"
      " bfi.b32 acc, s, acc, pos, 8;\n"
      " shr.u32 carry, s, 8;\n"
      " add.u32 pos, pos, 8;\n"
      " setp.lo.u32 more, pos, 32;\n"
      " @more bra NEXT_BYTE;\n"
      " lop3.b32 acc, acc, %1, %1, 0x96;\n"
      " prmt.b32 acc, acc, acc, 0x1032;\n"
      " shf.l.wrap.b32 %0, acc, acc, 48;\n"
      "}"
      : "=r"(r) : "r"(*a), "r"(*b));
  *c = (int)r;
}
