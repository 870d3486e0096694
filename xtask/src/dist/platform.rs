//! The platforms of a release, and what each kind of package calls them.

use std::env::consts::{ARCH, OS};

use anyhow::{Context, Result};

use super::VERSION;

#[derive(Clone, Copy)]
pub(crate) struct Platform {
    /// Rust's name, and Homebrew's.
    pub(super) os: &'static str,
    arch: &'static str,
    pub(super) npm_os: &'static str,
    pub(super) npm_cpu: &'static str,
    pub(super) homebrew_cpu: &'static str,
}

impl Platform {
    pub(super) const ALL: [Self; 4] = [
        Self::of(("macos", "darwin"), ("aarch64", "arm64", "arm")),
        Self::of(("macos", "darwin"), ("x86_64", "x64", "intel")),
        Self::of(("linux", "linux"), ("aarch64", "arm64", "arm")),
        Self::of(("linux", "linux"), ("x86_64", "x64", "intel")),
    ];

    const fn of(
        (os, npm_os): (&'static str, &'static str),
        (arch, npm_cpu, homebrew_cpu): (&'static str, &'static str, &'static str),
    ) -> Self {
        Self { os, arch, npm_os, npm_cpu, homebrew_cpu }
    }

    pub(super) fn current() -> Result<Self> {
        let current = Self::ALL.into_iter().find(|it| (it.os, it.arch) == (OS, ARCH));
        current.with_context(|| format!("there are no packages for {OS} on {ARCH}"))
    }

    /// Also the name of the one folder in the archive.
    pub(super) fn archive_stem(self) -> String {
        format!("throughline-{VERSION}-{}-{}", self.arch, self.os)
    }

    pub(super) fn archive_name(self) -> String {
        format!("{}.tar.gz", self.archive_stem())
    }

    pub(super) fn npm_name(self) -> String {
        format!("throughline-{}-{}", self.npm_os, self.npm_cpu)
    }

    /// The oldest systems that Rust's targets run on.
    pub(super) fn wheel_tags(self) -> Vec<String> {
        match (self.os, self.arch) {
            ("macos", "aarch64") => vec!["macosx_11_0_arm64".to_owned()],
            ("macos", arch) => vec![format!("macosx_10_12_{arch}")],
            (_, arch) => vec![format!("manylinux_2_17_{arch}"), format!("musllinux_1_1_{arch}")],
        }
    }
}
