// NVTX's ranges, marks, domains and names. No profiler listens, so they do nothing.
#pragma once
#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_UNUSED __attribute__((unused))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st *nvtxStringHandle_t;

typedef enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum {
    NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_UNICODE, NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;
typedef enum {
    NVTX_PAYLOAD_UNKNOWN, NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, NVTX_PAYLOAD_TYPE_INT64, NVTX_PAYLOAD_TYPE_DOUBLE,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT32, NVTX_PAYLOAD_TYPE_INT32, NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef union { const char *ascii; const wchar_t *unicode; nvtxStringHandle_t registered; } nvtxMessageValue_t;
typedef struct {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union { uint64_t ullValue; int64_t llValue; double dValue; uint32_t uiValue; int32_t iValue; float fValue; } payload;
    int32_t messageType;
    nvtxMessageValue_t message;
} nvtxEventAttributes_t;

static inline void nvtxMarkA(const char *name NVTX_UNUSED) {}
static inline void nvtxMarkW(const wchar_t *name NVTX_UNUSED) {}
static inline void nvtxMarkEx(const nvtxEventAttributes_t *event NVTX_UNUSED) {}
static inline void nvtxDomainMarkEx(nvtxDomainHandle_t domain NVTX_UNUSED, const nvtxEventAttributes_t *event NVTX_UNUSED) {}
static inline int nvtxRangePushA(const char *name NVTX_UNUSED) { return 0; }
static inline int nvtxRangePushW(const wchar_t *name NVTX_UNUSED) { return 0; }
static inline int nvtxRangePushEx(const nvtxEventAttributes_t *event NVTX_UNUSED) { return 0; }
static inline int nvtxDomainRangePushEx(nvtxDomainHandle_t domain NVTX_UNUSED, const nvtxEventAttributes_t *event NVTX_UNUSED) { return 0; }
static inline nvtxRangeId_t nvtxRangeStartA(const char *name NVTX_UNUSED) { return 0; }
static inline nvtxRangeId_t nvtxRangeStartW(const wchar_t *name NVTX_UNUSED) { return 0; }
static inline nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t *event NVTX_UNUSED) { return 0; }
static inline nvtxRangeId_t nvtxDomainRangeStartEx(nvtxDomainHandle_t domain NVTX_UNUSED, const nvtxEventAttributes_t *event NVTX_UNUSED) { return 0; }
static inline int nvtxRangePop(void) { return 0; }
static inline int nvtxDomainRangePop(nvtxDomainHandle_t domain NVTX_UNUSED) { return 0; }
static inline void nvtxRangeEnd(nvtxRangeId_t range NVTX_UNUSED) {}
static inline void nvtxDomainRangeEnd(nvtxDomainHandle_t domain NVTX_UNUSED, nvtxRangeId_t range NVTX_UNUSED) {}
static inline nvtxDomainHandle_t nvtxDomainCreateA(const char *name NVTX_UNUSED) { return 0; }
static inline void nvtxDomainDestroy(nvtxDomainHandle_t domain NVTX_UNUSED) {}
static inline nvtxStringHandle_t nvtxDomainRegisterStringA(nvtxDomainHandle_t domain NVTX_UNUSED, const char *name NVTX_UNUSED) { return 0; }
static inline void nvtxNameOsThreadA(uint32_t thread NVTX_UNUSED, const char *name NVTX_UNUSED) {}
static inline void nvtxNameCategoryA(uint32_t category NVTX_UNUSED, const char *name NVTX_UNUSED) {}
static inline void nvtxDomainNameCategoryA(nvtxDomainHandle_t domain NVTX_UNUSED, uint32_t category NVTX_UNUSED, const char *name NVTX_UNUSED) {}
static inline void nvtxInitialize(const void *reserved NVTX_UNUSED) {}

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainRegisterString nvtxDomainRegisterStringA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxDomainNameCategory nvtxDomainNameCategoryA
