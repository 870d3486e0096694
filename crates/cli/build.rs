//! Hooks start hundreds of times an hour, and much of each start goes to mapping the binary. On
//! Linux with glibc, options of the linker cut that down.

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
    if var("PROFILE")? != "release" {
        return Ok(());
    }
    // With the functions that hooks run side by side, a hook maps half as many pages. One that
    // the list lacks only costs a page.
    let layout = format!("-T{}/hooks.ld", var("CARGO_MANIFEST_DIR")?);
    if links_with(&format!("-Clink-arg={layout}"))? {
        println!("cargo::rustc-link-arg-bins={layout}");
    }
    // With the unwinder built in, there is one library fewer to load.
    let unwinder = "static:-bundle=gcc_eh";
    if links_with(&format!("-l{unwinder}"))? {
        println!("cargo::rustc-link-lib={unwinder}");
    }
    Ok(())
}

/// Not every toolchain can: mold, for one, takes no script.
fn links_with(argument: &str) -> Result<bool, Box<dyn Error>> {
    let folder = var("OUT_DIR")?;
    std::fs::write(Path::new(&folder).join("probe.rs"), "fn main() {}")?;
    let mut rustc = Command::new(var("RUSTC")?);
    rustc.args(["--target", &var("TARGET")?, "--out-dir", &folder, &format!("{folder}/probe.rs")]);
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS")?.split_terminator('\x1f'));
    rustc.args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.arg(argument).output()?.status.success())
}
