//! Hooks start hundreds of times an hour, and much of each start goes to mapping the binary. On
//! Linux with glibc, two options of the linker cut that down.

use std::env::var;
use std::error::Error;
use std::path::Path;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=hooks.ld");
    if var("CARGO_CFG_TARGET_OS")? != "linux" || var("CARGO_CFG_TARGET_ENV")? != "gnu" {
        return Ok(());
    }
    // At a fixed address there is nothing to relocate. Stack, heap and libraries stay randomised.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // With the functions that hooks run side by side, a hook maps a third as many pages. One that
    // the list lacks only costs a page.
    let layout = format!("-T{}/hooks.ld", var("CARGO_MANIFEST_DIR")?);
    if var("PROFILE")? == "release" && links_with(&layout)? {
        println!("cargo::rustc-link-arg-bins={layout}");
    }
    Ok(())
}

/// Some linkers, such as mold, take no script.
fn links_with(argument: &str) -> Result<bool, Box<dyn Error>> {
    let folder = var("OUT_DIR")?;
    std::fs::write(Path::new(&folder).join("probe.rs"), "fn main() {}")?;
    let mut rustc = Command::new(var("RUSTC")?);
    rustc.args(["--target", &var("TARGET")?, "--out-dir", &folder, &format!("{folder}/probe.rs")]);
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS")?.split_terminator('\x1f'));
    rustc.args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.arg(format!("-Clink-arg={argument}")).output()?.status.success())
}
