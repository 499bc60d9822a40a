//! The first release that has a header, a word or a C++ standard. Code that uses one rules out the
//! releases before it. Where the first release is not certain, the tables name an earlier one.

use super::Release;

/// Headers by the start of their names, and the libraries that need a release.
const HEADERS: &[(Release, &[&str])] = &[
    (Release::new(12, 8), &["cuda_fp4.h", "cuda_fp6.h"]),
    (Release::new(11, 8), &["cuda_fp8.h"]),
    (Release::new(11, 3), &["cudaTypedefs.h"]),
    (
        Release::new(11, 0),
        &["cuda_bf16.h", "cuda_pipeline", "cuda_awbarrier", "cooperative_groups/", "cute/"],
    ),
    (Release::new(10, 2), &["cuda/std/"]),
    (Release::new(10, 1), &["cublasLt.h"]),
    (Release::new(9, 0), &["cooperative_groups.h", "mma.h", "cutlass/"]),
    (Release::new(7, 5), &["cuda_fp16.h"]),
    (
        Release::new(7, 0),
        &["nvrtc.h", "cusolver", "nccl.h", "torch/", "ATen/", "c10/", "pybind11/"],
    ),
    (Release::new(6, 5), &["cudnn.h"]),
    (Release::new(4, 0), &["cublas_v2.h", "cusparse_v2.h", "cub/"]),
    (Release::new(3, 2), &["curand.h", "curand_kernel.h", "cusparse.h"]),
    (Release::new(2, 2), &["thrust/"]),
];

/// Headers by their whole names: those of libcu++, of C++17 and of C++11.
const PLAIN_HEADERS: &[(Release, &str)] = &[
    (Release::new(11, 0), "cuda/barrier cuda/pipeline optional variant string_view filesystem"),
    (Release::new(10, 2), "cuda/atomic"),
    (
        CPP11,
        "array atomic chrono cstdint initializer_list mutex random thread tuple type_traits \
         unordered_map unordered_set",
    ),
];

/// The option came one release before its documentation.
const CPP11: Release = Release::new(6, 5);

/// Keywords, newest first.
pub const KEYWORDS: &[(Release, &str)] =
    &[(CPP11, "constexpr nullptr auto decltype static_assert noexcept alignof")];

/// The toolkit's functions and types, newest first. A project may define its own in their place.
pub const TOOLKIT_NAMES: &[(Release, &str)] = &[
    (Release::new(11, 8), "__nv_fp8_e4m3 __nv_fp8_e5m2 cudaLaunchKernelEx"),
    (Release::new(11, 2), "cudaMallocAsync cudaFreeAsync"),
    (Release::new(11, 0), "__nv_bfloat16 __nv_bfloat162 __reduce_add_sync __pipeline_commit"),
    (Release::new(10, 0), "__nanosleep cudaGraph_t cudaStreamBeginCapture"),
    (
        Release::new(9, 0),
        "__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __ballot_sync __any_sync \
         __all_sync __match_any_sync __syncwarp __activemask cudaFuncSetAttribute \
         cudaLaunchCooperativeKernel",
    ),
    (Release::new(8, 0), "__dp4a atomicAdd_block atomicAdd_system cudaMemPrefetchAsync"),
    (Release::new(7, 5), "__half __half2"),
    (Release::new(7, 0), "cudaLaunchKernel cudaStreamPerThread"),
    (
        Release::new(6, 5),
        "cudaOccupancyMaxPotentialBlockSize cudaOccupancyMaxActiveBlocksPerMultiprocessor",
    ),
    (Release::new(6, 0), "cudaMallocManaged"),
    (Release::new(5, 0), "__ldg cudaTextureObject_t cudaSurfaceObject_t cudaStreamCreateWithFlags"),
    (Release::new(4, 2), "__shfl __shfl_up __shfl_down __shfl_xor"),
    (Release::new(4, 0), "cudaDeviceSynchronize cudaDeviceReset cudaHostRegister"),
    (Release::new(3, 0), "__ballot __syncthreads_count __threadfence_system"),
    (Release::new(2, 2), "__threadfence __threadfence_block cudaHostAlloc"),
];

pub fn first_with_header(name: &str) -> Release {
    for (release, starts) in HEADERS {
        if starts.iter().any(|start| name.starts_with(start)) {
            return *release;
        }
    }
    for (release, names) in PLAIN_HEADERS {
        if names.contains(name) && names.split(' ').any(|known| known == name) {
            return *release;
        }
    }
    Release::FIRST
}

/// `standard` is 17 for `-std=c++17`.
pub fn first_with_standard(standard: u8) -> Release {
    match standard {
        20.. => Release::new(12, 0),
        17.. => Release::new(11, 0),
        14.. => Release::new(9, 0),
        _ => CPP11,
    }
}
