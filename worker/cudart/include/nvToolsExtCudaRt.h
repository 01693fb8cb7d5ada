// Its name in older toolkits.
#include <nvtx3/nvToolsExtCudaRt.h>
