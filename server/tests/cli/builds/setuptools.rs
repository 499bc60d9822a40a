use super::*;

fn with_script(text: &str) -> Project {
    project("csrc/a.cu", &[("setup.py", text)])
}

#[test]
fn lists_functions_and_loops_are_followed() {
    let project = with_script(
        r#"
import glob, os
HERE = os.path.dirname(os.path.abspath(__file__))
def add_archs(flags, archs=(80, 90)):
    for arch in archs:
        flags += ["-gencode", f"arch=compute_{arch},code=sm_{arch}"]
def extensions():
    flags = "-O3 -rdc=true".split()
    add_archs(flags)
    arguments = {"cxx": ["-G"]}
    arguments["nvcc"] = flags + ["-std=c++20"]
    return [kind("x", glob.glob(os.path.join(HERE, "csrc", "*.cu")), extra_compile_args=arguments,
                              define_macros=[("A", None), ("B", 2)])]
if __name__ == "__main__":
    setup(ext_modules=extensions())
"#,
    );
    assert_eq!(targets(&project, ""), ["csrc/a.cu ? sm_80,sm_90 rdc"]);
    assert!(
        flags(&project, "csrc/a.cu")[0]
            .starts_with("-DA -DB=2 -DTORCH_API_INCLUDE_EXTENSION_H -D__CUDA_NO_HALF_OPERATORS__")
    );
}

#[test]
fn what_is_computed_stays_unknown() {
    let cases = [
        ("flags = ['-O3']", "csrc/a.cu 12.4 ?"),
        (
            "flags = ['-arch=sm_80']\nif os.getenv('DEBUG'):\n    flags.append('-G')",
            "csrc/a.cu 12.4 sm_80 -G?",
        ),
        ("flags = ['-arch=sm_80']\nhelpers.tune(flags)", "csrc/a.cu 12.4 sm_80 -G? rdc?"),
        ("own = ['-arch=sm_80']\nflags = own\nown.append('-G')", "csrc/a.cu 12.4 sm_80 -G? rdc?"),
        ("flags = ['-arch=sm_%d' % detect()]", "csrc/a.cu 12.4 ?"),
        (
            "os.environ['TORCH_CUDA_ARCH_LIST'] = '7.5;8.6+PTX'\nflags = []",
            "csrc/a.cu 12.4 sm_75,sm_86",
        ),
    ];
    for (start, expected) in cases {
        let project = with_script(&format!(
            "{start}\nCUDAExtension(name='x', sources=['csrc/a.cu'], extra_compile_args={{'nvcc': flags}})\n"
        ));
        assert_eq!(targets(&project, "--cuda 12.4"), [expected], "{start}");
    }
}

#[test]
fn mistakes_and_endless_scripts_are_gaps() {
    for (text, line) in
        [("# CUDA\nx = 1\nsetup(a b c\n", 3), ("# CUDA\ndef f():\n    f()\n    f()\nf()\n", 1)]
    {
        assert_eq!(
            targets(&with_script(text), ""),
            ["csrc/a.cu ? ? -G? rdc?".into(), format!("setup.py:{line} gap")]
        );
    }
}
