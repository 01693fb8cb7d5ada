// As calls.cu does, for graphs, captures, pools and the attributes of kernels, streams and the device.
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

static void show(const char *what, cudaError_t returned)
{
    cudaError_t last = cudaGetLastError();
    printf("%s -> %d, last %d\n", what, returned, last);
}
#define TRY(...) show(#__VA_ARGS__, __VA_ARGS__)
#define LAUNCH(...) do { __VA_ARGS__; show(#__VA_ARGS__, cudaPeekAtLastError()); } while (0)
#define SEE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

#define H2D cudaMemcpyHostToDevice
#define D2H cudaMemcpyDeviceToHost
#define GLOBAL cudaStreamCaptureModeGlobal

__device__ int table[4];
__global__ void put(int *to, int value) { *to = value; }
__global__ void add(int *to, int value) { *to += value; }
__global__ void copy(int *to, const int *from) { *to = *from; }
__global__ void mixed(char, double, short) {}

static int *d, *pinned, h[16];
static cudaStream_t s, t, apart;
static cudaEvent_t event;
static cudaGraph_t graph;
static cudaGraphExec_t ready;
static size_t count;

static int fetched(const int *from)
{
    int value = -1;
    cudaDeviceSynchronize();
    cudaMemcpy(&value, from, sizeof value, D2H);
    return value;
}

static cudaGraphNode_t kernel_node(cudaGraph_t in, void (*kernel)(int *, int), int value, cudaGraphNode_t *after = nullptr)
{
    void *arguments[] = {&d, &value};
    cudaKernelNodeParams parameters = {(void *)kernel, dim3(1), dim3(1), 0, arguments};
    cudaGraphNode_t node;
    cudaGraphAddKernelNode(&node, in, after, !!after, &parameters);
    return node;
}

static int status_of(cudaStream_t stream)
{
    cudaStreamCaptureStatus status;
    return cudaStreamIsCapturing(stream, &status) ? -1 : status;
}

static size_t nodes_of(cudaGraph_t of) { return cudaGraphGetNodes(of, nullptr, &count) ? -1 : count; }

// Makes the call while `in` is being captured, and shows whether the capture has survived it.
#define DURING(in, mode, ...)                                   \
    do {                                                        \
        cudaStreamBeginCapture(in, mode);                       \
        put<<<1, 1, 0, in>>>(d, 1);                             \
        cudaError_t returned = (__VA_ARGS__), last = cudaGetLastError(); \
        int status = status_of(in), ended = cudaStreamEndCapture(in, &graph); \
        printf("%s %d: %s -> %d, last %d, status %d, end %d, graph %d\n", #in, mode, #__VA_ARGS__, returned, last, status, \
               ended, !!graph);                                 \
        cudaGetLastError();                                     \
    } while (0)

static void refused_in_captures()
{
    int *p, *spare, *spare_pinned;
    cudaMalloc(&spare, 4);
    cudaMallocHost(&spare_pinned, 4);
    cudaEventRecord(event, t);
    DURING(s, GLOBAL, cudaSuccess);
    DURING(s, GLOBAL, cudaStreamSynchronize(s));
    DURING(s, GLOBAL, cudaStreamQuery(s));
    DURING(s, GLOBAL, cudaDeviceSynchronize());
    DURING(apart, cudaStreamCaptureModeRelaxed, cudaDeviceSynchronize());
    DURING(s, GLOBAL, cudaMalloc(&p, 4));
    DURING(s, cudaStreamCaptureModeThreadLocal, cudaMalloc(&p, 4));
    DURING(s, cudaStreamCaptureModeRelaxed, cudaMalloc(&p, 4));
    DURING(s, GLOBAL, cudaFree(nullptr));
    DURING(s, GLOBAL, cudaFree(spare));
    DURING(s, GLOBAL, cudaMallocHost(&p, 4));
    DURING(s, GLOBAL, cudaFreeHost(spare_pinned));
    DURING(s, GLOBAL, cudaMemcpy(h, d, 4, D2H));
    DURING(apart, GLOBAL, cudaMemcpy(h, d, 4, D2H));
    DURING(s, GLOBAL, cudaMemset(d, 0, 4));
    DURING(apart, GLOBAL, cudaMemset(d, 0, 4));
    DURING(s, GLOBAL, cudaMemcpyAsync(h, d, 4, D2H, s));
    DURING(s, GLOBAL, (put<<<1, 1>>>(d, 2), cudaPeekAtLastError()));
    DURING(apart, GLOBAL, (put<<<1, 1>>>(d, 2), cudaPeekAtLastError()));
    DURING(s, GLOBAL, cudaStreamSynchronize(0));
    DURING(s, GLOBAL, cudaStreamSynchronize(t));
    DURING(s, cudaStreamCaptureModeRelaxed, cudaStreamSynchronize(t));
    DURING(s, GLOBAL, cudaEventSynchronize(event));
    DURING(s, GLOBAL, cudaStreamWaitEvent(s, event));
    DURING(s, GLOBAL, cudaStreamWaitEvent(s, event, cudaEventWaitExternal));
    DURING(s, GLOBAL, cudaEventRecordWithFlags(event, s, cudaEventRecordExternal));
    DURING(s, GLOBAL, (cudaEventRecord(event, s), cudaEventSynchronize(event)));
    DURING(s, GLOBAL, (cudaEventRecord(event, s), cudaEventQuery(event)));
    DURING(s, GLOBAL, cudaStreamBeginCapture(s, GLOBAL));
    DURING(s, GLOBAL, cudaFreeAsync(d, s));
    DURING(s, GLOBAL, cudaMallocAsync(&p, 4, t));
    DURING(s, GLOBAL, (cudaStreamSynchronize(s), put<<<1, 1, 0, s>>>(d, 2), cudaPeekAtLastError()));
    DURING(s, GLOBAL, (cudaEventRecord(event, s), cudaStreamWaitEvent(t, event)));
    DURING(s, GLOBAL, (cudaEventRecord(event, s), cudaStreamWaitEvent(t, event), cudaMemsetAsync(d, 0, 4, t)));
    cudaGraphCreate(&graph, 0);
    kernel_node(graph, put, 3);
    cudaGraphInstantiate(&ready, graph);
    DURING(s, GLOBAL, cudaGraphLaunch(ready, s));
    TRY(cudaStreamBeginCapture(0, GLOBAL));
    TRY(cudaStreamBeginCapture(s, (cudaStreamCaptureMode)7));
    TRY(cudaStreamEndCapture(s, &graph));
    TRY(cudaEventRecordWithFlags(event, s, cudaEventRecordExternal));
    TRY(cudaStreamWaitEvent(s, event, cudaEventWaitExternal));
}

static void captures()
{
    cudaStreamCaptureStatus status;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaGraph_t growing;
    const cudaGraphNode_t *last;
    float ms;
    int *p;
    TRY(cudaStreamGetCaptureInfo(s, &status));
    SEE(status);
    TRY(cudaStreamUpdateCaptureDependencies(s, nullptr, nullptr, 0));
    TRY(cudaStreamBeginCapture(s, GLOBAL));
    TRY(cudaStreamIsCapturing(0, &status));
    TRY(cudaThreadExchangeStreamCaptureMode(&mode));
    SEE(mode);
    TRY(cudaMalloc(&p, 4));
    TRY(cudaThreadExchangeStreamCaptureMode(&mode));
    LAUNCH(put<<<1, 1, 0, s>>>(d, 5));
    TRY(cudaStreamGetCaptureInfo(s, &status, nullptr, &growing, &last, nullptr, &count));
    SEE(status * 10 + count);
    cudaGraphNode_t first = last[0], second = kernel_node(growing, add, 6, &first);
    TRY(cudaStreamUpdateCaptureDependencies(s, &second, nullptr, 1, cudaStreamSetCaptureDependencies));
    TRY(cudaEventRecord(event, s));
    TRY(cudaMemcpyAsync(pinned, d, 4, D2H, s));
    TRY(cudaStreamEndCapture(s, &graph));
    SEE(graph == growing);
    SEE(nodes_of(graph));
    TRY(cudaGraphInstantiate(&ready, graph));
    TRY(cudaGraphLaunch(ready, s));
    TRY(cudaStreamSynchronize(s));
    SEE(pinned[0]);
    TRY(cudaEventElapsedTime(&ms, event, event));
    TRY(cudaEventSynchronize(event));
    TRY(cudaStreamWaitEvent(t, event));
    TRY(cudaGraphCreate(&growing, 0));
    first = kernel_node(growing, put, 20);
    TRY(cudaStreamBeginCaptureToGraph(s, growing, &first, nullptr, 1, GLOBAL));
    LAUNCH(add<<<1, 1, 0, s>>>(d, 1));
    TRY(cudaStreamEndCapture(s, &graph));
    TRY(cudaGraphInstantiate(&ready, growing));
    TRY(cudaGraphLaunch(ready, 0));
    SEE(fetched(d));
}

static void nodes_and_edges()
{
    cudaGraph_t other, clone;
    cudaGraphNode_t a, b, c, found, listed[4], ends[4];
    cudaGraphNodeType type;
    TRY(cudaGraphCreate(&graph, 1));
    TRY(cudaGraphCreate(&graph, 0));
    TRY(cudaGraphCreate(&other, 0));
    a = kernel_node(graph, put, 1), b = kernel_node(graph, add, 2, &a);
    cudaGraphNode_t twice[] = {a, a};
    TRY(cudaGraphAddEmptyNode(&c, graph, twice, 2));
    TRY(cudaGraphAddEmptyNode(&c, other, &a, 1));
    TRY(cudaGraphAddEmptyNode(&c, graph, nullptr, 1));
    TRY(cudaGraphAddEmptyNode(&c, graph, nullptr, 0));
    TRY(cudaGraphAddDependencies(graph, &a, &b, nullptr, 1));
    TRY(cudaGraphAddDependencies(graph, &c, &c, nullptr, 1));
    TRY(cudaGraphRemoveDependencies(graph, &b, &c, nullptr, 1));
    TRY(cudaGraphGetRootNodes(graph, nullptr, &count));
    SEE(count);
    TRY(cudaGraphAddDependencies(graph, &b, &c, nullptr, 1));
    TRY(cudaGraphAddDependencies(graph, &c, &a, nullptr, 1));
    TRY(cudaGraphInstantiate(&ready, graph));
    TRY(cudaGraphRemoveDependencies(graph, &c, &a, nullptr, 1));
    count = 4;
    TRY(cudaGraphGetEdges(graph, listed, ends, nullptr, &count));
    SEE(count * 10 + (listed[0] == a && ends[0] == b && !listed[3]));
    count = 4;
    TRY(cudaGraphNodeGetDependencies(b, listed, nullptr, &count));
    SEE(count * 10 + (listed[0] == a));
    TRY(cudaGraphNodeGetDependentNodes(b, listed, nullptr, &count));
    SEE(count * 10 + (listed[0] == c));
    TRY(cudaGraphNodeGetType(c, &type));
    SEE(type);
    TRY(cudaGraphClone(&clone, graph));
    TRY(cudaGraphNodeFindInClone(&found, b, other));
    TRY(cudaGraphNodeFindInClone(&found, b, clone));
    TRY(cudaGraphDestroyNode(found));
    SEE(nodes_of(clone) * 10 + nodes_of(graph));
    TRY(cudaGraphAddChildGraphNode(&a, other, nullptr, 0, clone));
    TRY(cudaGraphChildGraphNodeGetGraph(a, &clone));
    SEE(nodes_of(clone));
    kernel_node(other, add, 40, &a);
    TRY(cudaGraphInstantiate(&ready, other, 64));
    TRY(cudaGraphInstantiate(&ready, other));
    TRY(cudaGraphLaunch(ready, s));
    SEE(fetched(d));
}

static void parameters_and_updates()
{
    cudaGraph_t other;
    cudaGraphNode_t set, kernel, back, symbol, record;
    cudaMemsetParams memset = {d, 0, 7, 4, 1, 1};
    cudaKernelNodeParams parameters;
    cudaMemcpy3DParms copied;
    cudaGraphExecUpdateResultInfo info;
    unsigned is_enabled;
    cudaGraphCreate(&graph, 0);
    TRY(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &memset));
    kernel = kernel_node(graph, add, 2, &set);
    TRY(cudaGraphAddMemcpyNode1D(&back, graph, &kernel, 1, pinned, d, 4, D2H));
    TRY(cudaGraphAddMemcpyNodeToSymbol(&symbol, graph, &back, 1, table, pinned, 4, 8, H2D));
    TRY(cudaGraphAddMemcpyNodeFromSymbol(&symbol, graph, &symbol, 1, pinned + 1, table, 4, 8, D2H));
    TRY(cudaGraphAddEventRecordNode(&record, graph, &symbol, 1, event));
    TRY(cudaGraphKernelNodeGetParams(set, &parameters));
    TRY(cudaGraphKernelNodeGetParams(kernel, &parameters));
    SEE(parameters.func == (void *)add && parameters.gridDim.x == 1 && *(int **)parameters.kernelParams[0] == d);
    SEE(*(int *)parameters.kernelParams[1]);
    TRY(cudaGraphMemcpyNodeGetParams(back, &copied));
    SEE(copied.extent.width * 10 + (copied.srcPtr.ptr == d && copied.dstPtr.ptr == pinned));
    TRY(cudaGraphMemsetNodeGetParams(set, &memset));
    SEE(memset.value * 10 + memset.elementSize);
    TRY(cudaGraphInstantiate(&ready, graph));
    TRY(cudaGraphLaunch(ready, s));
    TRY(cudaEventSynchronize(event));
    SEE(pinned[1]);
    int value = 30;
    void *arguments[] = {&d, &value};
    parameters.kernelParams = arguments;
    TRY(cudaGraphExecKernelNodeSetParams(ready, set, &parameters));
    TRY(cudaGraphExecKernelNodeSetParams(ready, kernel, &parameters));
    TRY(cudaGraphLaunch(ready, s));
    SEE(fetched(d));
    TRY(cudaGraphNodeSetEnabled(ready, record, 0));
    TRY(cudaGraphNodeSetEnabled(ready, set, 0));
    TRY(cudaGraphNodeGetEnabled(ready, set, &is_enabled));
    SEE(is_enabled);
    TRY(cudaGraphExecMemcpyNodeSetParams1D(ready, back, pinned + 2, d, 4, D2H));
    TRY(cudaGraphLaunch(ready, s));
    SEE(fetched(d));
    SEE(pinned[2]);

    cudaGraphCreate(&graph, 0), cudaGraphCreate(&other, 0);
    kernel_node(graph, put, 1);
    cudaGraphInstantiate(&ready, graph);
    TRY(cudaGraphExecUpdate(ready, other, &info));
    SEE(info.result);
    cudaGraphAddMemsetNode(&set, other, nullptr, 0, &memset);
    TRY(cudaGraphExecUpdate(ready, other, &info));
    SEE(info.result);
    cudaGraphCreate(&other, 0);
    cudaGraphNodeParams any = {cudaGraphNodeTypeKernel};
    any.kernel.func = (void *)add, any.kernel.gridDim = any.kernel.blockDim = dim3(1), any.kernel.kernelParams = arguments;
    TRY(cudaGraphAddNode(&kernel, other, nullptr, nullptr, 0, &any));
    TRY(cudaGraphExecUpdate(ready, other, &info));
    TRY(cudaGraphLaunch(ready, s));
    SEE(fetched(d));
}

static void memory_of_graphs()
{
    int *p;
    size_t size;
    cudaGraph_t clone;
    cudaGraphNode_t node;
    cudaMemAllocNodeParams wanted = {};
    cudaStreamBeginCapture(s, GLOBAL);
    TRY(cudaMallocAsync(&p, 4, s));
    put<<<1, 1, 0, s>>>(p, 12);
    copy<<<1, 1, 0, s>>>(d, p);
    TRY(cudaFreeAsync(p, s));
    TRY(cudaStreamEndCapture(s, &graph));
    SEE(nodes_of(graph));
    TRY(cudaGraphClone(&clone, graph));
    TRY(cudaGraphInstantiate(&ready, graph));
    TRY(cudaGraphDestroy(graph));
    TRY(cudaGraphLaunch(ready, s));
    TRY(cudaGraphLaunch(ready, s));
    SEE(fetched(d));
    TRY(cudaGraphExecDestroy(ready));

    cudaGraphCreate(&graph, 0);
    wanted.bytesize = 64;
    TRY(cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &wanted));
    wanted.poolProps.allocType = cudaMemAllocationTypePinned;
    wanted.poolProps.location.type = cudaMemLocationTypeDevice;
    TRY(cudaGraphAddMemFreeNode(&node, graph, nullptr, 0, d));
    TRY(cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &wanted));
    TRY(cudaGraphDestroyNode(node));
    TRY(cudaGraphInstantiate(&ready, graph));
    TRY(cudaGraphLaunch(ready, s));
    LAUNCH(put<<<1, 1, 0, s>>>((int *)wanted.dptr, 13));
    SEE(fetched((int *)wanted.dptr));
    TRY(cudaGraphLaunch(ready, s));
    TRY(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &size));
    SEE(size >= 64);
    TRY(cudaFree(wanted.dptr));
    TRY(cudaDeviceGraphMemTrim(0));
    TRY(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &size));
    SEE(size);
    TRY(cudaGraphExecDestroy(ready));
    TRY(cudaGraphInstantiate(&ready, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
    TRY(cudaGraphLaunch(ready, s));
    TRY(cudaGraphLaunch(ready, s));
    TRY(cudaFreeAsync(wanted.dptr, s));
    TRY(cudaDeviceGraphMemTrim(1));
}

static void pools()
{
    cudaMemPool_t usual, own, current;
    cudaMemPoolProps properties = {};
    unsigned long long size = ~0ull;
    int *p, policy;
    TRY(cudaDeviceGetDefaultMemPool(&usual, 1));
    TRY(cudaDeviceGetDefaultMemPool(&usual, 0));
    TRY(cudaMemPoolDestroy(usual));
    TRY(cudaMemPoolCreate(&own, &properties));
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    TRY(cudaMemPoolCreate(&own, &properties));
    TRY(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemCurrent, &size));
    TRY(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemHigh, &size));
    TRY(cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &size));
    TRY(cudaMemPoolGetAttribute(own, (cudaMemPoolAttr)99, &size));
    TRY(cudaMemPoolGetAttribute(own, cudaMemPoolReuseAllowOpportunistic, &policy));
    SEE(policy);
    TRY(cudaMallocFromPoolAsync(&p, 1 << 20, own, s));
    TRY(cudaMemPoolGetAttribute(own, cudaMemPoolAttrUsedMemCurrent, &size));
    SEE(size);
    TRY(cudaFreeAsync(p, s));
    TRY(cudaStreamSynchronize(s));
    for (cudaMemPoolAttr each : {cudaMemPoolAttrUsedMemCurrent, cudaMemPoolAttrUsedMemHigh, cudaMemPoolAttrReservedMemCurrent}) {
        cudaMemPoolGetAttribute(own, each, &size);
        SEE(size > 0);
    }
    TRY(cudaMemPoolTrimTo(own, 0));
    TRY(cudaMemPoolGetAttribute(own, cudaMemPoolAttrReservedMemCurrent, &size));
    SEE(size);
    TRY(cudaDeviceSetMemPool(0, own));
    TRY(cudaDeviceGetMemPool(&current, 0));
    SEE(current == own);
    TRY(cudaMemPoolDestroy(own));
    TRY(cudaDeviceGetMemPool(&current, 0));
    SEE(current == usual);
    TRY(cudaMallocAsync(&p, 0, s));
    SEE(p == nullptr);
    TRY(cudaMallocAsync(&p, 8, s));
    TRY(cudaFreeAsync(p, s));
    TRY(cudaStreamSynchronize(s));
    TRY(cudaMemPoolGetAttribute(usual, cudaMemPoolAttrReservedMemCurrent, &size));
    SEE(size);
}

static void attributes()
{
    cudaFuncAttributes of_kernel;
    cudaStreamAttrValue value = {};
    cudaFuncCache cache;
    const char *name;
    size_t size, offset;
    unsigned flags;
    unsigned long long first, second;
    int number;
    TRY(cudaFuncGetAttributes(&of_kernel, put));
    SEE(of_kernel.preferredShmemCarveout);
    TRY(cudaFuncSetAttribute(put, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    TRY(cudaFuncSetAttribute(put, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
    TRY(cudaFuncSetAttribute(put, (cudaFuncAttribute)2, 1));
    TRY(cudaFuncGetAttributes(&of_kernel, put));
    SEE(of_kernel.preferredShmemCarveout);
    TRY(cudaFuncGetName(&name, (void *)put));
    puts(name);
    TRY(cudaFuncGetParamInfo((void *)mixed, 2, &offset, &size));
    SEE(offset * 10 + size);
    TRY(cudaFuncGetParamInfo((void *)mixed, 3, &offset, &size));
    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, put, 32, 50 << 10));
    SEE(number);
    TRY(cudaOccupancyAvailableDynamicSMemPerBlock(&size, put, 1, 32));
    SEE(size);
    TRY(cudaOccupancyAvailableDynamicSMemPerBlock(&size, put, 100, 1024));
    TRY(cudaStreamGetAttribute(s, cudaStreamAttributeSynchronizationPolicy, &value));
    SEE(value.syncPolicy);
    value.priority = -1;
    TRY(cudaStreamSetAttribute(s, cudaStreamAttributePriority, &value));
    TRY(cudaStreamSetAttribute(s, cudaLaunchAttributeCooperative, &value));
    TRY(cudaStreamCopyAttributes(t, s));
    TRY(cudaStreamGetPriority(t, &number));
    SEE(number);
    TRY(cudaStreamGetId(s, &first));
    TRY(cudaStreamGetId(t, &second));
    SEE(first != second);
    TRY(cudaStreamGetDevice(s, &number));
    SEE(number);
    TRY(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
    TRY(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize));
    SEE(size);
    TRY(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    TRY(cudaDeviceGetLimit(&size, cudaLimitStackSize));
    SEE(size);
    TRY(cudaDeviceGetLimit(&size, (cudaLimit)99));
    TRY(cudaDeviceSetLimit((cudaLimit)99, 1));
    TRY(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
    TRY(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    TRY(cudaGetDeviceFlags(&flags));
    SEE(flags);
    TRY(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
    TRY(cudaDeviceGetCacheConfig(&cache));
    SEE(cache);
    TRY(cudaHostGetFlags(&flags, pinned));
    SEE(flags);
    TRY(cudaHostGetFlags(&flags, h));
    TRY(cudaDeviceEnablePeerAccess(0, 0));
    TRY(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
    LAUNCH(put<<<1, 1>>>(d, 17));
    TRY(cudaMemcpyPeer(d + 1, 0, d, 0, 4));
    SEE(fetched(d + 1));
}

void solve(int n)
{
    cudaMalloc(&d, sizeof h);
    cudaMemset(d, 0, sizeof h);
    cudaMallocHost(&pinned, sizeof h);
    cudaStreamCreate(&s);
    cudaStreamCreate(&t);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEventCreate(&event);
    cudaDeviceSynchronize();
    void (*sections[])() = {refused_in_captures, captures, nodes_and_edges, parameters_and_updates, memory_of_graphs, pools,
                            attributes};
    sections[n]();
}

int main(int, char **arguments)
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    solve(atoi(arguments[1]));
}
