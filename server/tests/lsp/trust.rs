//! A project whose files name programs gets none of them run, by the server or by `check`, `targets` and `log`.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;

use crate::client::{Client, rich_capabilities};
use crate::samples::{ASM, ASM_RULE};

/// A shell would look in the project for the first two entries.
const SEARCH_PATH: &str = ".::/usr/bin:/bin";
const PROGRAMS: [&str; 8] =
    ["nvcc", "make", "cmake", "git", "gcc", "python3", "tools/bin/nvcc", "tools/helper"];

/// `ROOT` stands for the project's folder. Each build compiles the `k.cu` beside it.
const BUILDS: [(&str, &str); 6] = [
    (
        "database/compile_commands.json",
        r#"[{"directory": "ROOT/database", "file": "k.cu",
             "command": "ROOT/tools/bin/nvcc -ccbin ROOT/tools/helper \"-DA=$(ROOT/tools/helper)\" -c k.cu"}]"#,
    ),
    (
        "with-make/Makefile",
        "NVCC = ROOT/tools/bin/nvcc\nA := $(shell ROOT/tools/helper)\nB != ROOT/tools/helper\n-include made.mk\n\
         k.o: k.cu\n\t+ROOT/tools/helper\n\t$(NVCC) -c k.cu -o k.o\nmade.mk:\n\tROOT/tools/helper\n",
    ),
    (
        "with-cmake/CMakeLists.txt",
        "set(CMAKE_CUDA_COMPILER ROOT/tools/bin/nvcc)\nproject(p CUDA)\nexecute_process(COMMAND ROOT/tools/helper)\n\
         add_library(k k.cu)\nadd_custom_command(TARGET k PRE_BUILD COMMAND ROOT/tools/helper)\n",
    ),
    (
        "python/setup.py",
        "import os\nos.environ['CUDA_HOME'] = 'ROOT/tools'\nos.system('ROOT/tools/helper')\n\
         setup(ext_modules=[CUDAExtension('k', ['k.cu'])])\n",
    ),
    (
        "studio/p.vcxproj",
        r#"<Project InitialTargets="T">
  <ItemGroup><ProjectConfiguration Include="Debug|x64"/><CudaCompile Include="k.cu"/></ItemGroup>
  <PropertyGroup><CudaToolkitCustomDir>ROOT/tools</CudaToolkitCustomDir></PropertyGroup>
  <Target Name="T"><Exec Command="ROOT/tools/helper"/></Target>
</Project>"#,
    ),
    (
        "nsight/.cproject",
        r#"<cproject><storageModule><cconfiguration><storageModule moduleId="cdtBuildSystem">
  <configuration name="Debug" prebuildStep="ROOT/tools/helper"><folderInfo resourcePath=""><toolChain name="CUDA Toolkit 8.0">
    <builder command="ROOT/tools/helper"/><tool superClass="nvcc.compiler.base" command="ROOT/tools/bin/nvcc"/>
  </toolChain></folderInfo></configuration>
</storageModule></cconfiguration></storageModule></cproject>"#,
    ),
];

const OTHERS: [(&str, &str); 4] = [
    ("own/deice.toml", "flags = [\"-ccbin\", \"ROOT/tools/helper\"]\n"),
    ("own/k.cu", ASM),
    (".git/config", "[core]\n\tfsmonitor = ROOT/tools/helper\n"),
    (
        "build.log",
        "ROOT/tools/bin/nvcc -c own/k.cu -o k.o\nnvcc error   : 'cicc' died due to signal 11\n",
    ),
];

#[test]
fn no_program_that_a_project_names_is_run() {
    let mut client = Client::spawn_with_path(SEARCH_PATH);
    let root = client.root();
    let trace = root.join("ran");
    for name in PROGRAMS {
        client.write(name, format!("#!/bin/sh\necho \"$0\" >>'{}'\n", trace.display()));
        std::fs::set_permissions(root.join(name), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    for (name, text) in BUILDS.into_iter().chain(OTHERS) {
        client.write(name, text.replace("ROOT", root.to_str().unwrap()));
    }
    let sources = BUILDS.map(|(name, _)| format!("{}/k.cu", name.split_once('/').unwrap().0));
    sources.iter().for_each(|source| client.write(source, ASM));

    let run = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_deice"));
        command.args(arguments.split(' ')).current_dir(&root);
        command.envs([("PATH", SEARCH_PATH), ("CUDA_HOME", "tools"), ("CUDA_PATH", "")]);
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    };
    let targets = run("targets --format json");
    BUILDS
        .iter()
        .for_each(|(name, _)| assert!(targets.contains(name), "{name} was not read: {targets}"));
    for arguments in ["check", "check --format html", "log build.log"] {
        assert!(run(arguments).contains("own/k.cu"), "{arguments}");
    }

    client.initialize(json!({"capabilities": rich_capabilities()}));
    client.until_count(&client.uri("own/k.cu"), ASM_RULE, 1);
    for source in &sources {
        let (uri, _) = client.open(source, ASM);
        client.save(&uri);
        client.replace_text(&uri, 2, ASM);
    }
    client.close_stdin();
    client.exit_code();
    assert_eq!(std::fs::read_to_string(&trace).ok(), None);

    // The control: a program that does run leaves its trace.
    assert!(
        Command::new("sh").arg(root.join("tools/helper")).status().unwrap().success()
            && trace.exists()
    );
}
