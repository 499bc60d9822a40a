//! PyTorch's include folders. Its `CUDAExtension` adds them itself, so no `setup.py` names them.

use std::path::Path;

use anyhow::{Result, bail};

use crate::driver::{Invocation, ScratchFolder, toolkits};
use crate::text::pattern;
use crate::triage::Triage;

/// It finds the package without importing it, which would take seconds.
const QUESTION: &str = "import importlib.util, sysconfig
print(importlib.util.find_spec('torch').submodule_search_locations[0])
print(sysconfig.get_paths()['include'])";

/// The flags to add, if the compile stopped for want of one of PyTorch's headers.
pub(super) fn lacking_folders(triage: &Triage) -> Result<Option<Vec<String>>> {
    let missing = pattern!(r"fatal error.*[ ']((?:torch|ATen|c10|pybind11)/[\w/.]+|Python\.h)\b");
    let Some(found) = missing.captures(&triage.first.verdict.messages) else { return Ok(None) };
    // In the project's folder, Python would take the project's files for its own modules.
    let scratch = ScratchFolder::new()?;
    for python in ["python3", "python"] {
        let question = Invocation::new(python, ["-c", QUESTION]).confined_to(scratch.path());
        let answer = toolkits::version(question).unwrap_or_default();
        if let [torch, of_python] = answer.lines().map(Path::new).collect::<Vec<_>>()[..]
            && torch.join("include").is_dir()
        {
            let own = ["include", "include/torch/csrc/api/include"].map(|it| torch.join(it));
            let folders = own.into_iter().chain([of_python.to_owned()]);
            return Ok(Some(folders.map(|it| format!("-isystem={}", it.display())).collect()));
        }
    }
    bail!(
        "the file includes `{}`, and the `python3` on PATH has no PyTorch. Activate the environment \
         that builds it; or give the build's flags after `--`, with `-isystem` for each folder of \
         `torch.utils.cpp_extension.include_paths()` and for Python's own headers",
        &found[1]
    )
}
