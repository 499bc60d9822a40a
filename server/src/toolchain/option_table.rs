//! Every option of nvcc. This is the one place for a new option: build files, logs, triage and
//! reduction all decide by its `Role` what to do with it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use self::Role::*;
use self::Takes::*;
use super::flags::Output;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NvccOption {
    pub short: &'static str,
    pub takes: Takes,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    /// One value. If the option is given again, the last value wins.
    Value,
    /// Values that add up over all uses of the option.
    List,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Stops nvcc before the link, with this output.
    Phase(Output),
    /// Chooses the architectures.
    Architecture,
    /// Changes how device code is read or compiled.
    DeviceCode,
    /// Defines or undefines macros.
    Macro,
    /// Names headers, or the folders that hold them.
    HeaderPath,
    /// Hands options on to a stage that compiles device code.
    ForDeviceStage,
    /// Hands options on to the host compiler, which also preprocesses device code.
    ForHostCompiler,
    /// Hands options on to any other tool.
    ForOtherTool,
    /// Matters only to the link.
    Link,
    /// Says where files go, what else nvcc runs, or what it prints of its work. Triage decides
    /// these for itself.
    Driver,
    /// Warnings, and the choice of host tools.
    Other,
}

/// Short name, long name, value and role, in the order of `nvcc --help` within each role.
#[rustfmt::skip]
const TABLE: &[(&str, &str, Takes, Role)] = &[
    ("-cuda", "--cuda", Nothing, Phase(Output::Object)),
    ("-dc", "--device-c", Nothing, Phase(Output::Object)),
    ("-dw", "--device-w", Nothing, Phase(Output::Object)),
    ("-cubin", "--cubin", Nothing, Phase(Output::Cubin)),
    ("-fatbin", "--fatbin", Nothing, Phase(Output::Fatbin)),
    ("-ptx", "--ptx", Nothing, Phase(Output::Ptx)),
    ("-optix-ir", "--optix-ir", Nothing, Phase(Output::WithoutPtx)),
    ("-ltoir", "--ltoir", Nothing, Phase(Output::WithoutPtx)),
    ("-tilebc", "--tilebc", Nothing, Phase(Output::WithoutPtx)),
    ("-tilecubin", "--tilecubin", Nothing, Phase(Output::WithoutPtx)),
    ("-tilefatbin", "--tilefatbin", Nothing, Phase(Output::WithoutPtx)),

    ("-arch", "--gpu-architecture", Value, Architecture),
    ("-code", "--gpu-code", List, Architecture),
    ("-gencode", "--generate-code", List, Architecture),

    ("-enable-tile", "--enable-tile", Nothing, DeviceCode),
    ("-tile-preview", "--tile-preview", Value, DeviceCode),
    ("-tile-only", "--tile-only", Nothing, DeviceCode),
    ("-simt-only", "--simt-only", Nothing, DeviceCode),
    ("-g", "--debug", Nothing, DeviceCode),
    ("-G", "--device-debug", Nothing, DeviceCode),
    ("-lineinfo", "--generate-line-info", Nothing, DeviceCode),
    ("-O", "--optimize", Value, DeviceCode),
    ("-Ofc", "--Ofast-compile", Value, DeviceCode),
    ("-dopt", "--dopt", Value, DeviceCode),
    ("-dlto", "--dlink-time-opt", Nothing, DeviceCode),
    ("-gen-opt-lto", "--gen-opt-lto", Nothing, DeviceCode),
    ("-ftemplate-depth", "--ftemplate-depth", Value, DeviceCode),
    ("-noeh", "--no-exceptions", Nothing, DeviceCode),
    ("-std", "--std", Value, DeviceCode),
    ("-stdlib", "--stdlib", Value, DeviceCode),
    ("-nohdinitlist", "--no-host-device-initializer-list", Nothing, DeviceCode),
    ("-nohdmoveforward", "--no-host-device-move-forward", Nothing, DeviceCode),
    ("-expt-relaxed-constexpr", "--expt-relaxed-constexpr", Nothing, DeviceCode),
    ("-extended-lambda", "--extended-lambda", Nothing, DeviceCode),
    ("-m", "--machine", Value, DeviceCode),
    ("-m64", "--m64", Nothing, DeviceCode),
    ("-static-global-template-stub", "--static-global-template-stub", Value, DeviceCode),
    ("-split-compile", "--split-compile", Value, DeviceCode),
    ("-split-compile-extended", "--split-compile-extended", Value, DeviceCode),
    ("-fdevice-syntax-only", "--fdevice-syntax-only", Nothing, DeviceCode),
    ("--no-align-double", "--no-align-double", Nothing, DeviceCode),
    ("-rdc", "--relocatable-device-code", Value, DeviceCode),
    ("-e", "--entries", List, DeviceCode),
    ("-maxrregcount", "--maxrregcount", Value, DeviceCode),
    ("-use_fast_math", "--use_fast_math", Nothing, DeviceCode),
    ("-ftz", "--ftz", Value, DeviceCode),
    ("-prec-div", "--prec-div", Value, DeviceCode),
    ("-prec-sqrt", "--prec-sqrt", Value, DeviceCode),
    ("-fmad", "--fmad", Value, DeviceCode),
    ("-extra-device-vectorization", "--extra-device-vectorization", Nothing, DeviceCode),
    ("-default-stream", "--default-stream", Value, DeviceCode),
    ("-keep-device-functions", "--keep-device-functions", Nothing, DeviceCode),
    ("-src-in-ptx", "--source-in-ptx", Nothing, DeviceCode),
    ("-restrict", "--restrict", Nothing, DeviceCode),
    ("-ewp", "--extensible-whole-program", Nothing, DeviceCode),
    ("-astoolspatch", "--compile-as-tools-patch", Nothing, DeviceCode),
    ("-jtd", "--jump-table-density", Value, DeviceCode),
    ("-reloc-ptx", "--relocatable-ptx", Nothing, DeviceCode),
    ("-device-stack-protector", "--device-stack-protector", Value, DeviceCode),
    ("-fdevice-sanitize", "--fdevice-sanitize", Value, DeviceCode),
    ("-skip-ptx-semantics-check", "--skip-ptx-semantics-check", Nothing, DeviceCode),
    ("-sanitize", "--sanitize", Value, DeviceCode),
    ("-m32", "--m32", Nothing, DeviceCode),

    ("-D", "--define-macro", List, Macro),
    ("-U", "--undefine-macro", List, Macro),

    ("-include", "--pre-include", List, HeaderPath),
    ("-I", "--include-path", List, HeaderPath),
    ("-isystem", "--system-include", List, HeaderPath),

    ("-Xtileiras", "--tileiras-options", List, ForDeviceStage),
    ("-Xptxas", "--ptxas-options", List, ForDeviceStage),
    ("-Xcicc", "--cicc-options", List, ForDeviceStage),
    ("-Xopencc", "--opencc-options", List, ForDeviceStage),

    ("-Xcompiler", "--compiler-options", List, ForHostCompiler),

    ("-Xlinker", "--linker-options", List, ForOtherTool),
    ("-Xarchive", "--archive-options", List, ForOtherTool),
    ("-Xnvlink", "--nvlink-options", List, ForOtherTool),
    ("-Xnvprune", "--nvprune-options", List, ForOtherTool),
    ("-Xcudafe", "--cudafe-options", List, ForOtherTool),
    ("-Xfatbin", "--fatbin-options", List, ForOtherTool),

    ("-l", "--library", List, Link),
    ("-L", "--library-path", List, Link),
    ("-cudart", "--cudart", Value, Link),
    ("-cudadevrt", "--cudadevrt", Value, Link),
    ("-shared", "--shared", Nothing, Link),
    ("-nodlink", "--no-device-link", Nothing, Link),
    ("-hls", "--host-linker-script", Value, Link),
    ("-aug-hls", "--augment-host-linker-script", Nothing, Link),
    ("-r", "--relocatable-link", Nothing, Link),

    ("-E", "--preprocess", Nothing, Driver),
    ("-M", "--generate-dependencies", Nothing, Driver),
    ("-MM", "--generate-nonsystem-dependencies", Nothing, Driver),
    ("-MD", "--generate-dependencies-with-compile", Nothing, Driver),
    ("-MMD", "--generate-nonsystem-dependencies-with-compile", Nothing, Driver),
    ("-MF", "--dependency-output", Value, Driver),
    ("-MP", "--generate-dependency-targets", Nothing, Driver),
    ("-c", "--compile", Nothing, Driver),
    ("-dlink", "--device-link", Nothing, Driver),
    ("-link", "--link", Nothing, Driver),
    ("-lib", "--lib", Nothing, Driver),
    ("-run", "--run", Nothing, Driver),
    ("-o", "--output-file", Value, Driver),
    ("-objtemp", "--objdir-as-tempdir", Nothing, Driver),
    ("-odir", "--output-directory", Value, Driver),
    ("-x", "--x", Value, Driver),
    ("-dryrun", "--dryrun", Nothing, Driver),
    ("-v", "--verbose", Nothing, Driver),
    ("-v2", "--verbose2", Nothing, Driver),
    ("-t", "--threads", Value, Driver),
    ("-fdevice-time-trace", "--fdevice-time-trace", Value, Driver),
    ("-fdevice-time-trace-granularity", "--fdevice-time-trace-granularity", Value, Driver),
    ("-keep", "--keep", Nothing, Driver),
    ("-keep-dir", "--keep-dir", Value, Driver),
    ("-save-temps", "--save-temps", Nothing, Driver),
    ("-clean", "--clean-targets", Nothing, Driver),
    ("-time", "--time", Value, Driver),
    ("-run-args", "--run-args", List, Driver),
    ("-MT", "--dependency-target-name", Value, Driver),
    ("-code-ls", "--list-gpu-code", Nothing, Driver),
    ("-arch-ls", "--list-gpu-arch", Nothing, Driver),
    ("-jobserver", "--jobserver", Nothing, Driver),
    ("-h", "--help", Nothing, Driver),
    ("-V", "--version", Nothing, Driver),

    ("-ccbin", "--compiler-bindir", Value, Other),
    ("-allow-unsupported-compiler", "--allow-unsupported-compiler", Nothing, Other),
    ("-arbin", "--archiver-binary", Value, Other),
    ("-ldir", "--libdevice-directory", Value, Other),
    ("-target-dir", "--target-directory", Value, Other),
    ("-use-local-env", "--use-local-env", Nothing, Other),
    ("-force-cl-env-setup", "--force-cl-env-setup", Nothing, Other),
    ("-pg", "--profile", Nothing, Other),
    ("-opt-info", "--optimization-info", List, Other),
    ("-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit", Value, Other),
    ("-apply-controls", "--apply-controls", Value, Other),
    ("-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility", Value, Other),
    ("-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", Nothing, Other),
    ("-forward-unknown-to-host-linker", "--forward-unknown-to-host-linker", Nothing, Other),
    ("-forward-unknown-opts", "--forward-unknown-opts", Nothing, Other),
    ("-noprof", "--dont-use-profile", Nothing, Other),
    ("-fmax-errors", "--fmax-errors", Value, Other),
    ("-idp", "--input-drive-prefix", Value, Other),
    ("-ddp", "--dependency-drive-prefix", Value, Other),
    ("-dp", "--drive-prefix", Value, Other),
    ("-prune", "--prune", Nothing, Other),
    ("-w", "--disable-warnings", Nothing, Other),
    ("-Wreorder", "--Wreorder", Nothing, Other),
    ("-Wdefault-stream-launch", "--Wdefault-stream-launch", Nothing, Other),
    ("-Wmissing-launch-bounds", "--Wmissing-launch-bounds", Nothing, Other),
    ("-Wext-lambda-captures-this", "--Wext-lambda-captures-this", Nothing, Other),
    ("-Wno-deprecated-declarations", "--Wno-deprecated-declarations", Nothing, Other),
    ("-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets", Nothing, Other),
    ("-Wconversion", "--Wconversion", Nothing, Other),
    ("-Werror", "--Werror", List, Other),
    ("-res-usage", "--resource-usage", Nothing, Other),
    ("-no-compress", "--no-compress", Nothing, Other),
    ("-qpp-config", "--qpp-config", Value, Other),
    ("-err-no", "--display-error-number", Nothing, Other),
    ("-no-err-no", "--no-display-error-number", Nothing, Other),
    ("-diag-error", "--diag-error", List, Other),
    ("-diag-suppress", "--diag-suppress", List, Other),
    ("-diag-warn", "--diag-warn", List, Other),
    ("-brief-diag", "--brief-diagnostics", Value, Other),
    ("-compress-mode", "--compress-mode", Value, Other),
    ("-concat", "--concat", Nothing, Other),
    ("-frandom-seed", "--frandom-seed", Value, Other),
    ("-utf-8", "--utf-8", Nothing, Other),
    ("-safety-compat", "--safety-compatibility", Nothing, Other),
    ("-optf", "--options-file", List, Other),
    ("-dQ", "--version-ident", Value, Other),
];

/// Further names, and the short name that each stands for.
const ALIASES: &[(&str, &str)] = &[
    ("-expt-extended-lambda", "-extended-lambda"),
    ("--expt-extended-lambda", "-extended-lambda"),
    ("-lto", "-dlto"),
    ("--lto", "-dlto"),
    ("--host-relocatable-link", "-r"),
    // Before CUDA 4.1, `-G` took a level.
    ("-G0", "-G"),
];

impl NvccOption {
    /// By any of its names, with the dashes.
    pub fn named(name: &str) -> Option<Self> {
        static BY_NAME: LazyLock<FxHashMap<&str, NvccOption>> = LazyLock::new(|| {
            let mut by_name = FxHashMap::default();
            for &(short, long, takes, role) in TABLE {
                let option = NvccOption { short, takes, role };
                by_name.extend([(short, option), (long, option)]);
            }
            for &(alias, short) in ALIASES {
                by_name.insert(alias, by_name[short]);
            }
            by_name
        });
        BY_NAME.get(name).copied()
    }
}
