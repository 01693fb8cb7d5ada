// NVTX's classes for ranges and marks. Whatever attributes they are given, they do nothing.
#pragma once
#include <nvtx3/nvToolsExt.h>

namespace nvtx3 {

template <int Kind, class Domain = void> struct attribute {
    template <class... Parts> constexpr attribute(const Parts &...) {}
};
using rgb = attribute<0>;
using argb = attribute<1>;
using color = attribute<2>;
using category = attribute<3>;
using message = attribute<4>;
using payload = attribute<5>;
using event_attributes = attribute<6>;

struct domain { struct global {}; };
struct range_handle {};

// Its destructor keeps the compiler from calling a range unused.
template <class Domain = domain::global> struct scoped_range_in {
    template <class... Attributes> explicit scoped_range_in(const Attributes &...) {}
    ~scoped_range_in() {}
};
template <class Domain = domain::global> using unique_range_in = scoped_range_in<Domain>;
using scoped_range = scoped_range_in<>;
using unique_range = scoped_range_in<>;

template <class Domain = domain::global, class... Attributes> void mark_in(const Attributes &...) {}
template <class... Attributes> void mark(const Attributes &...) {}
template <class Domain = domain::global, class... Attributes> range_handle start_range_in(const Attributes &...) { return {}; }
template <class... Attributes> range_handle start_range(const Attributes &...) { return {}; }
template <class Domain = domain::global> void end_range_in(range_handle) {}
inline void end_range(range_handle) {}

}  // namespace nvtx3

#define NVTX3_FUNC_RANGE()
#define NVTX3_FUNC_RANGE_IN(Domain)
#define NVTX3_FUNC_RANGE_IF(condition)
#define NVTX3_FUNC_RANGE_IF_IN(Domain, condition)
