//! Hooks start hundreds of times an hour, and relocating the binary's tables would take a quarter of
//! each. At a fixed address there is nothing to relocate. Stack, heap and libraries stay randomised.

fn main() {
    let is = |name: &str, value: &str| std::env::var(name).is_ok_and(|actual| actual == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
