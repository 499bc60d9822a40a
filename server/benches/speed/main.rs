//! `cargo bench --bench speed [-- PART...]` prints the table of docs/speed.md, which also gives the method.

#[cfg(target_os = "linux")]
mod editor;
#[cfg(target_os = "linux")]
mod measure;
#[cfg(target_os = "linux")]
mod parts;
#[cfg(target_os = "linux")]
mod samples;

use anyhow::Result;

#[cfg(target_os = "linux")]
fn main() -> Result<()> {
    let parts = [
        ("edit", parts::editing as fn() -> Result<()>),
        ("cold", parts::cold_start),
        ("launch", parts::launcher),
        ("projects", parts::real_projects),
        ("scaling", parts::scaling),
        ("million", parts::million_lines),
    ];
    let wanted: Vec<String> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    if let [mode, folder] = &wanted[..]
        && mode == parts::PARSE_ONLY
    {
        return parts::parse_only(folder.as_ref());
    }
    let names = parts.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|it| !names.contains(&it.as_str())) {
        anyhow::bail!("no part is named `{unknown}`; there are: {}", names.join(", "));
    }
    println!("| Work | deice | Against | Ratio |\n|---|---|---|---|");
    let chosen =
        parts.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name));
    let failures =
        chosen.filter_map(|(name, run)| run().err().map(|why| format!("{name}: {why:#}")));
    let failures: Vec<String> = failures.collect();
    anyhow::ensure!(failures.is_empty(), "some parts were not measured\n{}", failures.join("\n"));
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn main() -> Result<()> {
    anyhow::bail!("the benchmark needs Linux, where its toolkit can be installed")
}
