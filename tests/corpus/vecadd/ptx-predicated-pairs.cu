//! verdict: passed
//! why: the vector loads and the store are predicated off past the last whole pair, and one thread does the odd element
__global__ void vecadd(const float *a, const float *b, float *c, int n) {
    int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
    asm volatile("{\n\t"
                 ".reg .pred whole;\n\t"
                 ".reg .f32 v<4>;\n\t"
                 "setp.lt.s32 whole, %3, %4;\n\t"
                 "@whole ld.global.nc.v2.f32 {v0, v1}, [%0];\n\t"
                 "@whole ld.global.cs.v2.f32 {v2, v3}, [%1];\n\t"
                 "@whole add.rn.f32 v0, v0, v2;\n\t"
                 "@whole add.rn.f32 v1, v1, v3;\n\t"
                 "@whole st.global.wt.v2.f32 [%2], {v0, v1};\n\t"
                 "}"
                 :
                 : "l"(__cvta_generic_to_global(a) + 4ull * i), "l"(__cvta_generic_to_global(b) + 4ull * i),
                   "l"(__cvta_generic_to_global(c) + 4ull * i), "r"(i + 1), "r"(n)
                 : "memory");
    if (i == n - 1) {
        __stcg(c + i, __ldlu(a + i) + __ldca(b + i));
    }
}
