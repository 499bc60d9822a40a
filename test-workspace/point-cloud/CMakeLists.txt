cmake_minimum_required(VERSION 3.25.2)
set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "The GPUs to build for")
project(point_cloud LANGUAGES CUDA)

add_library(point_cloud src/pipeline.cu src/voxel_filter.cu)
target_include_directories(point_cloud PUBLIC include)
target_compile_features(point_cloud PUBLIC cuda_std_20)
