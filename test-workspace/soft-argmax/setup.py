from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

flags = ["-O3"]
for arch in (80, 90):
    flags += ["-gencode", f"arch=compute_{arch},code=sm_{arch}"]

setup(
    name="soft_argmax",
    ext_modules=[CUDAExtension("soft_argmax", ["weights.cu"], extra_compile_args={"nvcc": flags})],
    cmdclass={"build_ext": BuildExtension},
)
