//! Visual Studio and Nsight Eclipse.

use super::*;

pub fn vcxproj(body: &str) -> String {
    let configurations = ["Debug|x64", "Release|x64"]
        .map(|name| format!("    <ProjectConfiguration Include=\"{name}\" />\n"));
    let import = r#"<Import Project="$(VCTargetsPath)\BuildCustomizations\CUDA 12.8.props" />"#;
    format!(
        "\u{FEFF}<Project>\n  <ItemGroup>\n{}  </ItemGroup>\n  {import}\n{body}\n</Project>\n",
        configurations.concat()
    )
    .replace('\n', "\r\n")
}

/// Each configuration's name, the inside of its compiler, and what follows its folder.
pub fn cproject(is_plugin: bool, configurations: &[(&str, &str, &str)]) -> String {
    let (chain, tool) = if is_plugin {
        ("CUDA Toolchain", "nvcc.compiler")
    } else {
        ("CUDA Toolkit 6.0", "nvcc.compiler.base")
    };
    let configuration = |(name, options, rest): &(&str, &str, &str)| {
        let kind = name.to_lowercase();
        format!(
            r#"
	<cconfiguration>
		<storageModule moduleId="cdtBuildSystem">
			<configuration id="c.{kind}.1" name="{name}" buildProperties="x.buildType=x.buildType.{kind}">
				<folderInfo resourcePath="">
					<toolChain name="{chain}">
						<tool id="{tool}.{}" name="NVCC Compiler" superClass="{tool}">{options}</tool>
					</toolChain>
				</folderInfo>{rest}
			</configuration>
		</storageModule>
		<storageModule><executable devicelink="true"><sass major="3" minor="5"/><ptx major="5" minor="0"/></executable></storageModule>
	</cconfiguration>"#,
            name.len()
        )
    };
    format!(
        "<?xml version=\"1.0\"?>\n<?fileVersion 4.0.0?><cproject>{}\n</cproject>\n",
        configurations.iter().map(configuration).collect::<String>()
    )
}

#[test]
fn visual_studio_evaluates_conditions_sheets_and_overrides() {
    let text = vcxproj(
        r#"
      <Import Project="shared.props" />
      <ItemGroup>
        <CudaCompile Include="..\src\*.c*" Exclude="..\src\b.cpp" />
        <CudaCompile Include="..\src\b.cpp">
          <GPUDebugInfo Condition="'$(Configuration)|$(Platform)'=='Debug|x64'">false</GPUDebugInfo>
          <CodeGeneration>%(CodeGeneration);compute_90,sm_90</CodeGeneration>
          <ExcludedFromBuild Condition="'$(Configuration)' != 'debug' And Exists('shared.props')">true</ExcludedFromBuild>
        </CudaCompile>
      </ItemGroup>
      <ItemDefinitionGroup Condition="'$(Configuration)'=='Release'">
        <CudaCompile><GenerateRelocatableDeviceCode>true</GenerateRelocatableDeviceCode></CudaCompile>
      </ItemDefinitionGroup>"#,
    );
    let sheet = r#"<Project><PropertyGroup><Archs Condition="'$(Archs)'==''">compute_86,sm_86;</Archs></PropertyGroup>
        <ItemDefinitionGroup><CudaCompile><CodeGeneration>$(Archs)</CodeGeneration></CudaCompile></ItemDefinitionGroup></Project>"#;
    let project =
        project("src/a.cu src/b.cpp", &[("vs/app.vcxproj", &text), ("vs/shared.props", sheet)]);
    let expected = [
        "src/a.cu [Debug|x64] 12.8 sm_86 -G",
        "src/a.cu [Release|x64] 12.8 sm_86 rdc",
        "src/b.cpp [Debug|x64] 12.8 sm_86,sm_90",
    ];
    assert_eq!(targets(&project, ""), expected);
    assert_eq!(targets(&project, "--configuration Release src/a.cu"), expected[1..2]);
}

#[test]
fn visual_studio_ignores_case_in_paths() {
    let body = r#"<Import Project="Sheets\GPU.props" Condition="Exists('SHEETS\gpu.props')" />
      <ItemGroup><CudaCompile Include="SRC\Kernel.CU;Src\More\*.cu"><Include>INC</Include></CudaCompile></ItemGroup>"#;
    let sheet = "<Project><ItemDefinitionGroup><CudaCompile><FastMath>true</FastMath></CudaCompile></ItemDefinitionGroup></Project>";
    let project = project(
        "src/kernel.cu src/more/b.cu inc/c.h",
        &[("app.vcxproj", &vcxproj(body)), ("sheets/gpu.props", sheet)],
    );
    let found = flags(&project, "--configuration Release").join(", ");
    assert_eq!(found.to_lowercase(), "-use_fast_math -i./inc, -use_fast_math -i./inc");
    assert!(found.ends_with("inc") || project.path("INC").exists());
}

#[test]
fn the_old_nsight_has_its_release_overrides_and_exclusions() {
    let debug = r#"<option id="nvcc.compiler.deviceDebug.7" superClass="nvcc.compiler.deviceDebug" value="true"/>
        <option superClass="nvcc.compiler.include.paths"><listOptionValue value="&quot;${workspace_loc:/${ProjName}/inc}&quot;"/></option>"#;
    let own = r#"<fileInfo resourcePath="src/b.cu"><tool superClass="nvcc.compiler.base.5"><option superClass="nvcc.compiler.deviceDebug.7" value="false"/></tool></fileInfo>"#;
    let excluding = r#"<sourceEntries><entry kind="sourcePath" name="src" excluding="old|b.cu"/></sourceEntries>"#;
    let project = project(
        "src/a.cu src/b.cu",
        &[(".cproject", &cproject(false, &[("Debug", debug, own), ("Release", "", excluding)]))],
    );
    assert_eq!(
        targets(&project, ""),
        [
            "src/a.cu [Debug] 6.0 sm_35 -G rdc",
            "src/a.cu [Release] 6.0 sm_35 rdc",
            "src/b.cu [Debug] 6.0 sm_35 rdc"
        ]
    );
    assert!(flags(&project, "src/a.cu")[0].contains("-I./inc "));
}

#[test]
fn the_plugin_has_implicit_debug_and_its_release_only_in_generated_makefiles() {
    let archs = r#"<option superClass="com.nvidia.cuda.toolchain.compiler.cuda.sm_90a_sass" value="true"/>
        <option superClass="com.nvidia.cuda.toolchain.compiler.cuda.sm_52_sass" value="false"/>"#;
    let project = project(
        "a.cu",
        &[
            (".cproject", &cproject(true, &[("Debug", archs, ""), ("Release", "", "")])),
            (
                "Debug/subdir.mk",
                "%.o: ../%.cu\n\t/opt/cuda-12.2/bin/nvcc -gencode arch=compute_50,code=sm_50 -gencode arch=compute_52,code=sm_52 -c -o \"$@\" \"$<\"\n",
            ),
        ],
    );
    assert_eq!(targets(&project, ""), ["a.cu [Debug] 12.2 sm_50,sm_90a -G", "a.cu [Release] ? ?"]);
}

#[test]
fn broken_deep_and_self_expanding_xml_is_a_gap() {
    let entities =
        "<!DOCTYPE p [<!ENTITY a \"CUDA\"><!ENTITY b \"&a;&a;\">]>\n<Project>&b;</Project>"
            .to_owned();
    for (text, line) in
        [(vcxproj("<ItemGroup>"), 8), (vcxproj(&"<a>".repeat(100_000)), 7), (entities, 1)]
    {
        let project = project("a.cu", &[("app.vcxproj", &text)]);
        assert_eq!(
            targets(&project, ""),
            ["a.cu ? ? -G? rdc?".into(), format!("app.vcxproj:{line} gap")]
        );
    }
}
