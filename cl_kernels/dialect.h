// Hides the differences between OpenCL C 1.2 and CUDA C++.

// A kernel may raise this, to trade registers for work-items that hide each other's waits.
#define RESIDENT_ITEMS 0

#ifdef __CUDACC__

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;

#define KERNEL extern "C" __global__ __launch_bounds__(GROUP_ITEMS, RESIDENT_ITEMS / GROUP_ITEMS)
#define INLINE static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define LOCAL_ARRAY __shared__ __align__(16)
#define RESTRICT __restrict__

#define item_index() ((int)threadIdx.x)
#define group_column() ((int)blockIdx.x)
#define group_row() ((int)blockIdx.y)
#define group_layer() ((int)blockIdx.z)
#define group_barrier() __syncthreads()
#define forget_tile() asm volatile("" ::: "memory")

#define as_float __uint_as_float
#define as_uint __float_as_uint
#define atomic_add atomicAdd
#define atomic_or atomicOr
#define fma fmaf
#define fmin fminf
#define fmax fmaxf
#define fabs fabsf
#define floor floorf

#else

#ifdef __AMDGCN__
// With more, a SIMD of GCN would hold one wave, and nothing would hide its waits.
#define REGISTER_LIMIT __attribute__((amdgpu_num_vgpr(128)))
#else
#define REGISTER_LIMIT
#endif

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_ITEMS, 1, 1))) REGISTER_LIMIT
#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))
#define GLOBAL __global
#define LOCAL __local
#define LOCAL_ARRAY __local __attribute__((aligned(16)))
#define RESTRICT restrict

#define item_index() (GROUP_ITEMS == 1 ? 0 : (int)get_local_id(0))
#define group_column() ((int)get_group_id(0))
#define group_row() ((int)get_group_id(1))
#define group_layer() ((int)get_group_id(2))
#if GROUP_ITEMS == 1
#define group_barrier()
#else
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// Makes the compiler read local memory again, where it would keep the values in registers.
// With a fence in its loops, NLM comes out black on Rusticl 22.
#if GROUP_ITEMS == 1 || defined(RUSTICL)
#define forget_tile()
#else
#define forget_tile() mem_fence(CLK_LOCAL_MEM_FENCE)
#endif

#define make_uint2 (uint2)
#define make_uint4 (uint4)
#define make_float4 (float4)

#endif

#if defined(__CUDACC__) || defined(__NV_CL_C_VERSION)
#define HAS_PTX
#endif

// Arrays stay in registers only while every index is a constant, so loops over them are unrolled. A plain
// `unroll` starts before inlining has made a plane's layout known, so a count that depends on one needs
// UP_TO.
#if LANES > 1
#define UNROLLED(i, count) _Pragma("clang loop unroll(full)") for (int i = 0; i < (count); ++i)
#define UP_TO(i, count, most) UNROLLED (i, count)
#else
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)
#define UP_TO(i, count, most) \
  UNROLLED (i, most)          \
    if (i < (count))
#endif

// Intel's SPIR-V reader forgets a function's unrolling pragmas when it meets a call to one that it has not
// read yet, and arrays then stay in memory. `used` has Clang write functions in their order, callees first.
// Intel's CPU runtime runs out of memory on that.
#if defined(cl_intel_subgroups) && GROUP_ITEMS > 1
#undef INLINE
#define INLINE static inline __attribute__((always_inline, used))
#endif

// Mesa's nir_opt_dead_write_vars does not count a memcpy as a read. In an unrolled loop it thus drops all but
// the last turn's stores to a structure that is passed by value. Rusticl ignores `unroll 1`, so the count is
// hidden from it: no launch has a third layer.
// Mesa 22, whose older LLVM gives it typed pointers, gets the unrolled loops right and fails on these.
#if defined(RUSTICL) && __clang_major__ >= 17
#undef UNROLLED
#define UNROLLED(i, count) for (int i = 0; i < (count) + group_layer() / 2; ++i)
#endif

// For tests on PoCL and Oclgrind. With its calls and loops left as written, a kernel compiles ten times
// sooner. It needs -cl-opt-disable, or a callee gets the tile as a global that work-groups share.
#ifdef QUICK_BUILD
#undef INLINE
#undef UNROLLED
#define INLINE OUT_OF_LINE
#define UNROLLED(i, count) ROLLED for (int i = 0; i < (count); ++i)
#endif

#define FOR_EACH_CHANNEL(c, layout) UP_TO (c, (layout).channels, 3)
#define ROLLED _Pragma("unroll 1")

// A CPU gains little from unrolling a long body, and compiles it slowly.
#if LANES == 1
#define UNROLLED_ON_GPU UNROLLED
#else
#define UNROLLED_ON_GPU(i, count) ROLLED for (int i = 0; i < (count); ++i)
#endif

// Deals `count` jobs out among the work-group's items.
#define STRIDED_FOR(i, count) ROLLED for (int i = item_index(); i < (count); i += GROUP_ITEMS)

// Whether `holds` is true in any of the work-group's items, which must all ask. `votes` is for one use.
#if GROUP_ITEMS == 1
#define any_item(holds, votes) (holds)
#elif defined(__CUDACC__)
#define any_item(holds, votes) __syncthreads_or(holds)
#else
INLINE bool any_item(bool holds, LOCAL int* votes) {
  if (item_index() == 0)
    *votes = 0;
  group_barrier();
  if (holds)
    atomic_or(votes, 1);
  group_barrier();
  return *votes;
}
#endif

// A lone item needs no lock, which on a CPU costs more than the work around it.
#if GROUP_ITEMS == 1
#define local_add(place, value) (*(place) += (value))
#else
#define local_add atomic_add
#endif
