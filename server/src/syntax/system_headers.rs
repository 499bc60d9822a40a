//! Headers of the C and C++ libraries, the platform and the toolkit. They define nothing that a
//! project declares.

use super::WordList;

static NAMES: WordList = WordList::new(
    "assert ctype errno fenv float inttypes limits locale math setjmp signal stdarg stdbool \
     stddef stdint stdio stdlib string time wchar complex malloc memory alloca unistd fcntl \
     pthread dlfcn getopt strings windows io conio omp mpi immintrin intrin mma \
     stdalign stdatomic uchar wctype iso646 tgmath aio byteswap dirent endian \
     execinfo fnmatch ftw grp iconv ifaddrs langinfo libgen netdb poll pwd \
     sched semaphore spawn sysexits syslog termios ucontext utime wordexp cxxabi cpuid \
     x86intrin mmintrin xmmintrin emmintrin pmmintrin tmmintrin smmintrin nmmintrin arm_neon \
     tchar winsock2 ws2tcpip \
     cooperative_groups vector_types vector_functions driver_types builtin_types host_defines \
     math_constants math_functions library_types texture_types channel_descriptor cuComplex",
);

static PREFIXES: WordList = WordList::new(
    "cuda. cuda_runtime cuda_fp cuda_bf cuda_pipeline cuda_awbarrier cuda_profiler cuda_gl \
     cuda_occupancy cuda_device_runtime cudaTypedefs device_launch_parameters device_functions \
     device_atomic sm_ cublas curand cufft cusparse cusolver cudnn nvrtc nvml nccl nvToolsExt \
     cuda/ nv/ nvtx3/ cub/ thrust/ cooperative_groups/",
);

/// These leave `cuda.h` out, as do the headers of `NAMES`, of `FOLDERS` and of the C++ library.
static WITHOUT_CUDA_H: WordList =
    WordList::new("cuda_runtime cuda_fp cuda_bf cuda_pipeline device_launch_parameters");

/// The folders of the platform.
static FOLDERS: WordList = WordList::new("sys/ bits/ linux/ arpa/ netinet/");

/// Projects use these names too.
static COMMON: WordList = WordList::new(
    "regex.h glob.h elf.h err.h error.h features.h link.h values.h threads.h direct.h process.h \
     zlib.h ext/ experimental/ parallel/ tr1/",
);

/// For a `<header>` that the project does not have.
pub fn is_common_name(header: &str) -> bool {
    COMMON.has_prefix_of(header)
}

pub fn contains(header: &str) -> bool {
    is_listed_by_name(header) || PREFIXES.has_prefix_of(header)
}

/// Whether a header brings in `cuda.h`, which alone defines `CUDA_VERSION`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CudaH {
    Absent,
    /// Thrust, CUB and libcu++ include it in some releases.
    Unknown,
    Likely,
}

pub fn cuda_h_in(header: &str) -> CudaH {
    if is_listed_by_name(header) || WITHOUT_CUDA_H.has_prefix_of(header) {
        CudaH::Absent
    } else if ["cuda/", "nv/", "cub/", "thrust/"].iter().any(|it| header.starts_with(it)) {
        CudaH::Unknown
    } else {
        CudaH::Likely
    }
}

fn is_listed_by_name(header: &str) -> bool {
    let is_standard_cpp = !header.contains(['.', '/']);
    is_standard_cpp
        || FOLDERS.has_prefix_of(header)
        || header.strip_suffix(".h").is_some_and(|stem| NAMES.contains(stem))
}

/// The macros by which code tests whether it has a header's types, or chooses its own headers.
pub fn macros_of(header: &str) -> &'static [(&'static str, &'static str)] {
    const TYPES: [(&str, &str); 3] = [
        ("__CUDA_FP16_TYPES_EXIST__", ""),
        ("__CUDA_BF16_TYPES_EXIST__", ""),
        ("__CUDA_FP8_TYPES_EXIST__", ""),
    ];
    match header {
        "cuda_fp16.h" => &TYPES[..1],
        "cuda_bf16.h" => &TYPES[..2],
        "cuda_fp8.h" => &TYPES,
        "thrust/detail/config.h" => &[
            ("__THRUST_DEVICE_SYSTEM_NAMESPACE", "cuda"),
            ("__THRUST_HOST_SYSTEM_NAMESPACE", "cpp"),
        ],
        _ if header.starts_with("cub/") => &[("CUB_PTX_ARCH", "__value__CUDA_ARCH__")],
        "unistd.h" => &[("_POSIX_VERSION", "200809L")],
        _ => &[],
    }
}

/// Whether one of the toolkit's libraries defines this macro as its version.
pub fn is_version_macro(name: &str) -> bool {
    let is_of = |library: &&str| name.starts_with(library);
    name.ends_with("_VERSION") && ["CCCL_", "CUB_", "THRUST_"].iter().any(is_of)
}
