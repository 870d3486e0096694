use super::add;
use crate::sandbox::{Finish, Sandbox};

const RULES: &str = "- Never use `console.log` in src/.\n- Never edit existing migrations.\n\
    - Never edit dist/ by hand.\n- Never put \"WIP\" in commit messages.\n- Never commit .env.\n";

fn commit(sandbox: &Sandbox, message: &str) {
    sandbox.git(&["add", "-A"]);
    sandbox.git(&["commit", "-qm", message]);
}

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", RULES);
    sandbox.write("src/old.ts", "console.log('kept');\n");
    sandbox.write("migrations/1.sql", "one");
    commit(&sandbox, "Start");
    sandbox
}

#[test]
fn a_command_is_judged_and_not_run() {
    let sandbox = Sandbox::new();
    sandbox.run(&["check", "--command", "npm ci"]).success().says("NOTHING WAS CHECKED");
    add(&sandbox, &["Use pnpm, not npm."]);
    sandbox.run(&["check", "--command", "touch ran; npm ci"]).exits(1).says("Use pnpm, not npm.");
    sandbox.run(&["check", "--command", "pnpm install"]).success().says("passed 1 check");
    assert!(!sandbox.project.join("ran").exists());
    let nested = format!("{}ls{}", "echo $(".repeat(200), ")".repeat(200));
    sandbox.run(&["check", "--command", &nested]).exits(1).says("more than 128 levels");
}

#[test]
fn files_are_judged_whole_in_any_encoding() {
    let sandbox = repository();
    let text = "\u{feff}a();\r\nconsole.log(1);\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    sandbox.write("src/wide.ts", text.collect::<Vec<_>>());
    sandbox.run(&["check", "src"]).exits(1).says("src/old.ts:1: ").says("src/wide.ts:2: ");
    sandbox.write("src/.hidden/a.ts", "console.log(1);\n");
    sandbox.run(&["check", "."]).exits(1).says("src/.hidden/a.ts:1: ");
    sandbox.run(&["check", "migrations/1.sql", "AGENTS.md"]).success();
    sandbox.run(&["check", "missing.ts"]).exits(1).says("missing.ts");
}

#[test]
fn only_what_the_staged_change_adds_counts() {
    let sandbox = repository();
    sandbox.git(&["mv", "src/old.ts", "src/moved.ts"]);
    sandbox.write("migrations/2.sql", "two");
    sandbox.write("dist/built.js", "console.log(1)");
    sandbox.git(&["add", "-A"]);
    sandbox.write("src/moved.ts", "console.log('kept');\nrun();\nconsole.log('new');\n");
    sandbox.run(&["check", "--staged"]).success();

    sandbox.write("migrations/1.sql", "changed");
    sandbox.write(".env", "A=1");
    sandbox.write("src/a b.ts", "\nconsole.log(2);\n");
    sandbox.git(&["add", "migrations", ".env", "src/a b.ts"]);
    let outcome = sandbox.run(&["check", "--staged", "--json"]).exits(1);
    let audit: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    let places = audit["breaches"].as_array().unwrap().iter();
    let places: Vec<_> =
        places.map(|it| (it["path"].as_str().unwrap(), it["line"].as_u64())).collect();
    assert_eq!(places, [(".env", None), ("migrations/1.sql", None), ("src/a b.ts", Some(2))]);
}

#[test]
fn a_range_cannot_delete_the_rule_that_it_breaks_and_needs_no_state() {
    let sandbox = repository();
    sandbox.git(&["switch", "-qc", "topic"]);
    sandbox.write("AGENTS.md", "");
    sandbox.write("src/new.ts", "console.log(1);\n");
    commit(&sandbox, "WIP: logging");
    sandbox
        .run(&["check", "--diff", "main..HEAD"])
        .exits(1)
        .says("src/new.ts:1: ")
        .says("WIP: logging");
    assert!(!sandbox.state.exists());
    sandbox.run(&["check", "--diff", "topic"]).success().says("NOTHING WAS CHECKED");
    sandbox.run(&["check", "--diff=--output=x"]).exits(1).says("there is no commit");
}

#[test]
fn a_commit_message_is_judged_without_its_comments() {
    let sandbox = repository();
    let check = |message| {
        sandbox.command(&["check", "--message"]).arg(sandbox.write("../message", message)).finish()
    };
    check("Add search\n# On branch WIP\n").success();
    check("WIP\n").exits(1);
}

#[test]
fn a_file_is_read_whatever_its_size_or_encoding_and_one_that_cannot_be_fails() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never use `console.log`."]);
    sandbox.write("latin.js", b"// caf\xe9\nconsole.log(1);\n");
    sandbox.write("large.js", format!("// {}\nconsole.log(1);\n", "a".repeat(9 << 20)));
    sandbox.run(&["check", "latin.js", "large.js"]).exits(1).says("latin.js:2").says("large.js:2");
    sandbox.run(&["check", "/dev/null"]).exits(1).says("not a regular file");
}

#[test]
fn a_change_that_regenerates_files_passes_and_says_what_it_could_not_judge() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "- Never edit files under sdk/; run make sdk\n");
    for text in ["old", "new"] {
        sandbox.write("sdk/a.ts", text);
        sandbox.git(&["add", "."]);
        sandbox.git(&["commit", "-qm", text]);
    }
    sandbox.run(&["check", "--diff", "HEAD~..HEAD"]).success().says("could not judge 1 rule");
    assert!(!super::Agent::new(&sandbox).may_write("sdk/a.ts", ""));
}

#[test]
fn a_commit_message_makes_an_exception_that_the_output_names() {
    let sandbox = repository();
    sandbox.git(&["switch", "-qc", "topic"]);
    sandbox.write("migrations/1.sql", "mended");
    commit(&sandbox, "Mend the first migration");
    let check = || sandbox.run(&["check", "--diff", "main..HEAD"]);
    let advice = check().exits(1).stderr;
    let trailer = advice.split('`').find(|it| it.starts_with("Rule-Exception: ")).unwrap();
    let excuse = |reason| {
        let line = trailer.replace("REASON", reason);
        sandbox.git(&["commit", "--allow-empty", "-qm", "Excuse it", "-m", &line]);
    };
    excuse("");
    check().exits(1);
    excuse("it never ran");
    check().success().says("for migrations/1.sql: it never ran");
    sandbox.write("src/new.ts", "const end = '\0';\nconsole.log(1);\n");
    commit(&sandbox, "Log");
    check().exits(1).says("src/new.ts:2: ");
}
