//! What nvcc's flags, in any spelling, and the host platform make of a file.

use std::process::Command;

use crate::project::{NAMED_OPERAND, Project, required_nvcc};

/// It needs too much shared memory if the condition holds.
fn overflowing_if(condition: &str) -> String {
    format!(
        "{condition}\n__global__ void k(int* v) {{\n  __shared__ int table[20000];\n  \
         table[threadIdx.x] = *v;\n  __syncthreads();\n  *v = table[v[1]];\n}}\n#endif\n"
    )
}

const UNDEFINED_CALL: &str =
    "__device__ int far(int);\n__global__ void k(int* v) { *v = far(*v); }\n";
const UNUSED_ASYNC_COPY: &str =
    "__device__ void wait() { asm volatile(\"cp.async.wait_all;\"); }\n";
const WGMMA: &str = "__global__ void k() { asm volatile(\"wgmma.fence.sync.aligned;\"); }\n";

/// A file, its flags, and whether CUDA 13.5 fails on it.
fn cases() -> Vec<(String, &'static str, bool)> {
    let tuned = "#include <tuning.h>\n#ifndef SMALL";
    vec![
        (overflowing_if("#ifndef SMALL"), "-c", true),
        (overflowing_if("#ifndef SMALL"), "-c --define-macro SMALL", false),
        (overflowing_if("#ifndef SMALL"), "-c --compiler-options=-fPIC,-DSMALL", false),
        (overflowing_if("#ifndef SMALL"), "-c -USMALL -Xcompiler -DSMALL", true),
        (overflowing_if("#ifndef SMALL"), "-c --options-file quirks.rsp", false),
        (overflowing_if(tuned), "-c --system-include=library", false),
        (overflowing_if(tuned), "-c -Xcompiler -Ilibrary", false),
        (overflowing_if("#ifndef SMALL"), "-c -Xcompiler -D -Xcompiler SMALL", false),
        (overflowing_if("#ifdef ata"), "-c -Xcompiler -B,/Data", false),
        (overflowing_if("#ifdef __CUDACC__"), "-c -x c++", false),
        (overflowing_if("#ifndef __CUDACC_DEBUG__"), "-c -G", false),
        (overflowing_if("#ifndef __CUDACC_DEBUG__"), "-c -G --dopt on", true),
        (overflowing_if("#if !defined __x86_64__ && !defined __aarch64__"), "-c", false),
        (overflowing_if("#include <cstdio>\n#if CUDA_VERSION < 12000"), "-c", true),
        (overflowing_if("#include <cuda.h>\n#if CUDA_VERSION < 12000"), "-c", false),
        (format!("#ifndef __CUDACC_RDC__\n{NAMED_OPERAND}#endif\n"), "-c --lto", false),
        (UNDEFINED_CALL.into(), "-cubin", true),
        (UNDEFINED_CALL.into(), "-optix-ir", false),
        (UNDEFINED_CALL.into(), "-cubin -Xptxas --compile-only", false),
        (UNUSED_ASYNC_COPY.into(), "-cubin -arch=sm_75", false),
        (UNUSED_ASYNC_COPY.into(), "-cubin -arch=sm_75 --keep-device-functions", true),
        (WGMMA.into(), "-dc -gencode 'arch=compute_90,\"code=sm_90,compute_90\"'", true),
        (WGMMA.into(), "-dc -gencode arch=compute_90,code=lto_90", false),
        (WGMMA.into(), "-c -arch=native -gencode arch=compute_90,code=sm_90", true),
    ]
}

fn project_with(source: &str) -> Project {
    Project::with(&[
        ("k.cu", source),
        ("library/tuning.h", "#define SMALL\n"),
        ("quirks.rsp", "-DOWNER=it's -I #1 \"-DSMALL=a b\"\n"),
    ])
}

#[test]
fn a_file_is_checked_as_its_flags_compile_it() {
    for (source, flags, fails) in cases() {
        let run = project_with(&source).run(&format!("check k.cu --cuda 13.5 -- {flags}"));
        assert_eq!(run.code, Some(fails.into()), "{flags}:\n{source}\n{}", run.output);
    }
}

#[test]
#[ignore = "needs nvcc"]
fn nvcc_agrees_with_each_case() {
    for (source, flags, fails) in cases() {
        let (project, mut nvcc) = (project_with(&source), Command::new(required_nvcc()));
        nvcc.args(shlex::split(flags).unwrap()).arg("k.cu").current_dir(project.path(""));
        let output = nvcc.output().unwrap();
        assert_eq!(!output.status.success(), fails, "{flags}:\n{source}\n{output:?}");
    }
}

#[test]
fn a_visual_studio_project_is_for_windows_on_any_machine() {
    let vcxproj = r#"<Project>
      <ItemGroup><ProjectConfiguration Include="Release|x64" /></ItemGroup>
      <ItemGroup><CudaCompile Include="k.cu" /></ItemGroup>
    </Project>"#;
    let source = overflowing_if("#if defined _WIN32 && !defined __GNUC__");
    let project = Project::with(&[("app.vcxproj", vcxproj), ("k.cu", &source)]);
    assert_eq!(project.outline("--cuda 12.8"), ["k.cu:3 shared-memory-overflow error"]);
    project.run("targets --format json").expect(0, r#""host": "windows""#);
    // With the 32-bit `long` of Windows, this fits.
    project.write("k.cu", &source.replace("int table[20000]", "long table[10000]"));
    assert!(project.outline("--cuda 12.8").is_empty());
}

#[test]
fn a_logs_command_keeps_the_long_forms_of_its_flags() {
    let log = "nvcc -G --dopt=on --define-macro A --include-path inc --cudart shared \
               -Xcompiler -fPIC,-DB -c k.cu\nnvcc error   : 'ptxas' died due to signal 11\n";
    let run = Project::with(&[("build.log", log), ("k.cu", "")]).run("log build.log");
    run.expect(1, "-- -DB -G --dopt=on --define-macro A -Iinc").expect(1, "`-Xptxas -O2`");
}

#[test]
fn a_librarys_header_gets_its_finding_and_no_edit() {
    let files = [
        ("app/deice.toml", ""),
        ("app/k.cu", "#include <lib.h>\n"),
        ("third/lib.h", NAMED_OPERAND),
    ];
    let project = Project::with(&files);
    let mut command = project.command("check --fix --cuda 12.8 -- -isystem ../third");
    crate::project::Run::of(command.current_dir(project.path("app")))
        .expect(1, "a library's header");
    assert_eq!(project.read("third/lib.h"), NAMED_OPERAND);
}
