// Each parent gets 4,096 ints that start as zeros.
#define PARENT(name) extern "C" __global__ void name(int *data)

__global__ void add(int *to, int amount) { to[threadIdx.x] += amount; }
__global__ void put(int *to, int value) { to[threadIdx.x] = value; }
__global__ void move(int *to, const int *from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void tally(int *to) { atomicAdd(to, 1); }
__global__ void every_other(int *to) { to[2 * threadIdx.x] = 1; }
__global__ void delegate(int *to, int value) { put<<<1, 1>>>(to, value); }
__global__ void release(int *block) { cudaFree(block); }
__global__ void racy(int *to) { *to = threadIdx.x; } //! racy
__global__ void choose(int *to, int flag) { if (flag) *to = 1; }
__global__ void launch_in(int *to, cudaStream_t stream) { put<<<1, 1, 0, stream>>>(to, 1); } //! foreign
struct Holder { int unset; int *to; };
__global__ void through(Holder holder) { *holder.to = 7; }

__device__ cudaStream_t fresh()
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

PARENT(barrier_then_launch)
{
    data[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x == 0) {
        add<<<1, 64, 0, cudaStreamTailLaunch>>>(data, 100);
        add<<<1, 64>>>(data, 10);
    }
}
PARENT(tail_after_every_block)
{
    if (blockIdx.x + threadIdx.x == 0) add<<<1, 128, 0, cudaStreamTailLaunch>>>(data, 2);
    data[blockIdx.x * 64 + threadIdx.x] = 1;
}
PARENT(one_block_one_stream) { add<<<1, 1>>>(data + blockIdx.x, 1); }
PARENT(atomics_in_any_stream) { tally<<<2, 3, 0, cudaStreamFireAndForget>>>(data); atomicAdd(data, 1); }
PARENT(alternate_elements) { if (threadIdx.x == 0) every_other<<<1, 32>>>(data + blockIdx.x); }
PARENT(last_block_launches)
{
    if (threadIdx.x) return;
    data[1 + blockIdx.x] = 5;
    __threadfence();
    if (atomicAdd(data, 1) == gridDim.x - 1) add<<<1, 2>>>(data + 1, 1);
}
PARENT(events_in_a_chain)
{
    if (blockIdx.x + threadIdx.x) return;
    cudaEvent_t event;
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    cudaStream_t first = fresh(), second = fresh(), third = fresh();
    delegate<<<1, 1, 0, first>>>(data, 3);
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event, 0);
    cudaEventRecord(event, second);
    cudaStreamWaitEvent(third, event, 0);
    add<<<1, 1, 0, third>>>(data, 4);
}
PARENT(heap_for_children)
{
    if (blockIdx.x + threadIdx.x) return;
    int *block;
    cudaMalloc(&block, 32);
    put<<<1, 8>>>(block, 2);
    cudaMemcpyAsync(data, block, 32, cudaMemcpyDeviceToDevice);
    release<<<1, 1, 0, cudaStreamTailLaunch>>>(block);
}
PARENT(unset_member) { Holder holder; holder.to = data; if (blockIdx.x + threadIdx.x == 0) through<<<1, 1>>>(holder); }
__global__ void halve(int *data, int count)
{
    if (count == 1) { *data += 1; return; }
    halve<<<1, 1, 0, fresh()>>>(data, count / 2);
    halve<<<1, 1, 0, fresh()>>>(data + count / 2, count - count / 2);
}
PARENT(divide_and_conquer) { if (threadIdx.x == 0) halve<<<1, 1>>>(data + 50 * blockIdx.x, 50); }

PARENT(one_flag_for_all) { put<<<1, 1, 0, cudaStreamFireAndForget>>>(data, 1); } //! flag
PARENT(nothing_to_do) { put<<<threadIdx.x == 0, 1>>>(data + blockIdx.x, 1); } //! empty
PARENT(thousands) { for (int n = 0; n < 17; n++) tally<<<1, 1>>>(data); } //! thousands
PARENT(fill) { if (threadIdx.x == 0) cudaMemsetAsync(data, 1, 4); } //! fill

PARENT(no_barrier)
{
    data[blockIdx.x * 64 + threadIdx.x] = 1; //! no_barrier
    if (threadIdx.x == 0) add<<<1, 64>>>(data + blockIdx.x * 64, 1);
}
PARENT(reads_result)
{
    if (blockIdx.x + threadIdx.x) return;
    delegate<<<1, 1>>>(data, 1);
    data[1] = data[0]; //! reads_result
}
PARENT(overwrites_input)
{
    if (blockIdx.x + threadIdx.x) return;
    move<<<1, 4>>>(data, data + 4);
    data[6] = 9; //! overwrites_input
}
PARENT(other_block)
{
    data[blockIdx.x * 64 + threadIdx.x] = 1; //! other_block
    __syncthreads();
    if (blockIdx.x + threadIdx.x == 0) add<<<1, 128>>>(data, 1);
}
PARENT(no_fence)
{
    if (threadIdx.x) return;
    data[1 + blockIdx.x] = 5; //! no_fence
    if (atomicAdd(data, 1) == gridDim.x - 1) add<<<1, 2>>>(data + 1, 1);
}
PARENT(two_blocks_two_streams) { if (threadIdx.x == 0) add<<<1, 1>>>(data, 1); } //! two_blocks_two_streams
PARENT(two_values) { if (threadIdx.x == 0) delegate<<<1, 1>>>(data, 1 + blockIdx.x); } //! two_values
PARENT(event_too_early)
{
    if (blockIdx.x + threadIdx.x) return;
    cudaEvent_t event;
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    cudaStream_t first = fresh(), second = fresh();
    cudaEventRecord(event, first);
    put<<<1, 1, 0, first>>>(data, 3);
    cudaStreamWaitEvent(second, event, 0);
    cudaMemcpyAsync(data + 1, data, 4, cudaMemcpyDeviceToDevice, second); //! event_too_early
}
PARENT(race_on_the_heap)
{
    int *block = (int *)malloc(4);
    put<<<1, 1>>>(block, 2);
    *block = 1; //! race_on_the_heap
}
PARENT(race_in_a_child) { racy<<<1, 64>>>(data + blockIdx.x); }
PARENT(shared_pointer) { __shared__ int tile[64]; put<<<1, 1>>>(tile + 3, 1); } //! shared_pointer
PARENT(local_pointer) { int own; through<<<1, 1>>>(Holder{0, &own}); } //! local_pointer
PARENT(unset_argument) { int flags[2]; flags[0] = 0; choose<<<1, 1>>>(data, flags[1 + *data]); } //! unset_argument
PARENT(too_many_threads) { put<<<1, 2048>>>(data, 1); } //! too_many_threads
PARENT(foreign_stream) { launch_in<<<1, 1>>>(data, fresh()); }
PARENT(copy_too_long) { cudaMemcpyAsync(data, data + 4000, 400, cudaMemcpyDeviceToDevice); } //! copy_too_long
PARENT(freed_at_once)
{
    int *block = (int *)malloc(4);
    cudaMemcpyAsync(data, block, 4, cudaMemcpyDeviceToDevice); //! freed_at_once
    free(block);
}
PARENT(endless) { if (blockIdx.x + threadIdx.x == 0) endless<<<1, 1>>>(data); } //! endless
PARENT(endless_tail) { if (blockIdx.x + threadIdx.x == 0) endless_tail<<<1, 1, 0, cudaStreamTailLaunch>>>(data); }
PARENT(attributes) { cudaFuncAttributes facts; cudaFuncGetAttributes(&facts, (const void *)tally); } //! attributes
