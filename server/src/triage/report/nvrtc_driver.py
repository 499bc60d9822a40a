#!/usr/bin/env python3
"""Compiles a file with NVRTC, and needs no GPU.

Usage: repro.py LIBRARY [--name=EXPRESSION...] [OPTION...] FILE
"""

import ctypes
import sys
from pathlib import Path


def main(library: str, *arguments: str) -> int:
    *words, file = [word.encode() for word in arguments]
    names = [word.split(b"=", 1)[1] for word in words if word.startswith(b"--name=")]
    options = [word for word in words if not word.startswith(b"--name=")]
    # NVRTC finds its builtins only if they are loaded already, or on the loader's path.
    for builtins in Path(library).parent.glob("libnvrtc-builtins.so*"):
        ctypes.CDLL(str(builtins))
    nvrtc, program, size = ctypes.CDLL(library), ctypes.c_void_p(), ctypes.c_size_t()
    source = Path(file.decode()).read_bytes()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, file, 0, None, None)
    for name in names:
        nvrtc.nvrtcAddNameExpression(program, name)
    status: int = nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options))
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value + 1)
    nvrtc.nvrtcGetProgramLog(program, log)
    sys.stderr.buffer.write(log.value)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
