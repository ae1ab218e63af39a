//! Wraps each Rust sample of the manual in a function, whose parameters are listed in `given.txt`.
//!
//! A sample that starts with a file's path in a comment is not compiled, but must be an excerpt of
//! that file.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new("../../..");
    println!("cargo::rerun-if-changed=../../../docs");
    let mut pages = vec![root.join("README.md")];
    for entry in fs::read_dir(root.join("docs"))? {
        pages.push(entry?.path());
    }
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));

    let (given, mut code) = (read(Path::new("given.txt"))?, String::new());
    for page in &pages {
        let name = page.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        for (number, rest) in (1..).zip(read(page)?.split("```rust\n").skip(1)) {
            let (sample, _) = rest.split_once("```").ok_or("a sample has no end")?;
            if let Some((file, excerpt)) = as_excerpt(sample) {
                if !unindented(&read(&root.join(file))?).contains(&unindented(excerpt)) {
                    return Err(format!("sample {number} of {name} is not in {file}").into());
                }
            } else {
                let name = name.replace('-', "_");
                writeln!(
                    code,
                    "fn {name}_{number}({given}) -> Fallible {{ {{\n{sample}}}; Ok(()) }}"
                )?;
            }
        }
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("samples.rs"), code)?)
}

fn read(path: &Path) -> Result<String, String> {
    println!("cargo::rerun-if-changed={}", path.display());
    let text = fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(text.replace("\r\n", "\n"))
}

fn as_excerpt(sample: &str) -> Option<(&str, &str)> {
    sample.strip_prefix("// ")?.split_once('\n').filter(|(file, _)| file.ends_with(".rs"))
}

fn unindented(text: &str) -> String {
    Vec::from_iter(text.lines().map(str::trim)).join("\n")
}
