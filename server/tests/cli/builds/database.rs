use serde_json::json;

use super::*;

fn entry(project: &Project, file: &str, command: &str) -> Value {
    json!({"directory": project.path("build"), "file": project.path(file), "command": command})
}

#[test]
fn a_file_keeps_every_entry_and_only_those_for_cuda_count() {
    let project = project(
        "a.cu b.cpp host.cpp clang.cu",
        &[("build/flags.rsp", "-arch sm_86\n\"-DNAME=a b\" -G")],
    );
    let entries = json!([
        entry(&project, "a.cu", "ccache /opt/cuda-12.4/bin/nvcc --options-file flags.rsp -MD -MT a.o -MF a.d -c ../a.cu -o a.o"),
        entry(&project, "a.cu", "nvcc \"--generate-code=arch=compute_75,code=[compute_75,sm_75]\" -rdc=true -c ../a.cu"),
        {"directory": "..", "file": "b.cpp", "arguments": ["nvcc", "-x", "cu", "-arch=sm_90", "-c", "b.cpp"]},
        entry(&project, "host.cpp", "nvcc -c ../host.cpp"),
        entry(&project, "clang.cu", "clang++ --cuda-gpu-arch=sm_80 -c ../clang.cu"),
    ]);
    project.write("build/compile_commands.json", &entries.to_string());
    assert_eq!(
        targets(&project, ""),
        ["a.cu 12.4 sm_86 -G", "a.cu ? sm_75 rdc", "b.cpp ? sm_90", "clang.cu ? sm_80"]
    );
    assert_eq!(flags(&project, "a.cu")[0], "-arch sm_86 -DNAME=a b -G");
}

#[test]
fn a_database_from_windows_is_read_where_the_project_is_now() {
    let command = r#""C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v12.8\bin\nvcc.exe" -IC:\dev\app\inc -DS=\"x\" -arch=sm_89 -c C:\dev\app\src\a.cu"#;
    let entries = json!([{"directory": "C:/dev/app/out/build/x64", "file": r"C:\dev\app\src\a.cu", "command": command}]);
    let project =
        project("src/a.cu", &[("out/build/x64/compile_commands.json", &entries.to_string())]);
    assert_eq!(targets(&project, ""), ["src/a.cu 12.8 sm_89"]);
    assert_eq!(flags(&project, "src/a.cu"), ["-I./inc -DS=\"x\" -arch=sm_89"]);
}

#[test]
fn the_release_comes_from_the_toolkits_files_or_else_cmakes() {
    let project = project(
        "a.cu",
        &[
            ("build/CMakeCache.txt", "CMAKE_BUILD_TYPE:STRING=Release\n"),
            (
                "build/CMakeFiles/3.28.1/CMakeCUDACompiler.cmake",
                "set(CMAKE_CUDA_COMPILER_VERSION \"11.8.89\")\n",
            ),
        ],
    );
    let command = format!(
        "{} -c ../a.cu",
        project.path("kit/bin/nvcc").display().to_string().replace('\\', "/")
    );
    project.write(
        "build/compile_commands.json",
        &json!([entry(&project, "a.cu", &command)]).to_string(),
    );
    assert_eq!(targets(&project, "a.cu"), ["a.cu [Release] 11.8 sm_52"]);
    let files = [
        (
            "kit/targets/x86_64-linux/include/cuda_runtime_api.h",
            "#define CUDART_VERSION  13020\n",
            "13.2 sm_75",
        ),
        ("kit/version.txt", "CUDA Version 10.2.89\n", "10.2 sm_30"),
        (
            "kit/version.json",
            r#"{"cuda": {"version": "12.6.3"}, "cuda_nvcc": {"version": "12.6.85"}}"#,
            "12.6 sm_52",
        ),
    ];
    for (name, text, expected) in files {
        project.write(name, text);
        assert_eq!(targets(&project, "a.cu"), [format!("a.cu [Release] {expected}")]);
    }
}

#[test]
fn a_broken_entry_costs_only_itself() {
    let good = r#"{"directory": ".", "file": "a.cu", "command": "nvcc -arch=sm_80 -c a.cu"}"#;
    let text = format!(
        "[{good},\n{{\"file\": \"b.cu\"}},\n{}]",
        good.replace("a.cu", "c.cu").replace("sm_80", "80")
    );
    let project = project("a.cu b.cu c.cu", &[("compile_commands.json", &text)]);
    let unknown = ["b.cu ? ? -G? rdc?", "c.cu ? ? -G? rdc?"];
    assert_eq!(
        targets(&project, ""),
        [
            &["a.cu ? sm_80"],
            &unknown[..],
            &["compile_commands.json:2 gap", "compile_commands.json:3 gap"]
        ]
        .concat()
    );
    project.write("compile_commands.json", &format!("[{good},\n\n{{"));
    assert_eq!(targets(&project, "a.cu"), ["a.cu ? ? -G? rdc?", "compile_commands.json:3 gap"]);
}

#[test]
fn options_files_that_name_each_other_end() {
    let text = r#"[{"directory": ".", "file": "a.cu", "command": "nvcc -optf loop.rsp -c a.cu"}]"#;
    let project = project(
        "a.cu",
        &[("compile_commands.json", text), ("loop.rsp", "-optf loop.rsp,loop.rsp")],
    );
    project.run("targets").expect(0, "they name each other");
}
