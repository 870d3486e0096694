//! The engine's modules depend on each other in one direction only.

#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

use std::path::Path;

/// Each may use only those before it.
const LAYERS: &str = "advice environment local_time settings project pause hosts state rulebook \
    promotion guard judge session learn context hook jobs setup status transfer";

fn position(module: &str) -> Option<usize> {
    LAYERS.split_whitespace().position(|layer| layer == module)
}

#[test]
fn no_module_uses_one_that_comes_after_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = ignore::Walk::new(&source).map(|entry| entry.unwrap().into_path());
    for file in files.filter(|file| file.is_file() && !file.ends_with("lib.rs")) {
        let name = file.strip_prefix(&source).unwrap();
        let module = name.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let own = position(module).unwrap_or_else(|| panic!("add `{module}` to LAYERS"));
        for path in fs_err::read_to_string(&file).unwrap().split("crate::").skip(1) {
            let mut names = match path.strip_prefix('{') {
                Some(group) => group.split_once('}').unwrap().0.split(',').collect(),
                None => vec![path],
            }
            .into_iter()
            .filter_map(|path| path.trim().split(|c: char| !c.is_alphanumeric()).next());
            let later = names.find(|name| position(name).is_some_and(|used| used > own));
            assert_eq!(later, None, "{} uses a later layer", name.display());
        }
    }
}
