// Its name in older toolkits.
#include <nvtx3/nvToolsExt.h>
