use super::{Agent, add};
use crate::sandbox::{Finish, Sandbox};

const LATER: &str = "2026-03-09T09:00:00Z";

fn promote(sandbox: &Sandbox, id: &str) {
    sandbox.run(&["rule", "promote", id, "--yes"]).success();
}

#[test]
fn demoting_leaves_every_byte_as_it_was() {
    let utf16: Vec<u8> = "\u{feff}# 규칙\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sandbox = Sandbox::new();
    let id = add(&sandbox, &["Never force-push."]);
    for original in [&b"# Notes\n\nText\n"[..], b"\xef\xbb\xbf# Notes\r\nno line end", b"", &utf16]
    {
        let file = sandbox.write("AGENTS.md", original);
        promote(&sandbox, &id);
        let promoted = fs_err::read(&file).unwrap();
        assert!(promoted.starts_with(original) && promoted.len() > original.len());
        sandbox.run(&["rule", "promote", &id, "--yes"]).says("up to date");
        sandbox.run(&["rule", "demote", &id, "--yes"]).success();
        assert_eq!(fs_err::read(&file).unwrap(), original);
    }
    assert!(!sandbox.project.join("CLAUDE.md").exists(), "it would switch AGENTS.md off");
}

#[test]
fn nothing_is_written_without_consent_and_a_new_file_goes_with_its_block() {
    let sandbox = Sandbox::new();
    let id = add(&sandbox, &["Never force-push."]);
    sandbox.run(&["rule", "promote", &id]).exits(1).says("+- Never force-push.").says("--yes");
    sandbox.run(&["rule", "promote", &id, "--dry-run"]).success();
    assert_eq!(sandbox.git(&["status", "--short"]), "");
    promote(&sandbox, &id);
    assert_ne!(sandbox.git(&["status", "--short"]), "");
    sandbox.run(&["rule", "demote", &id, "--yes"]).success();
    assert_eq!(sandbox.git(&["status", "--short"]), "");
}

#[test]
fn a_rule_goes_to_the_file_of_its_scope() {
    let sandbox = Sandbox::new();
    sandbox.write("web/CLAUDE.md", "");
    promote(&sandbox, &add(&sandbox, &["Keep components small.", "--path", "web/**"]));
    assert!(
        sandbox.read("web/CLAUDE.md").contains("Keep components small. (applies: path web/**)")
    );
    promote(&sandbox, &add(&sandbox, &["Answer in Korean.", "--user"]));
    assert!(sandbox.read("../.claude/CLAUDE.md").contains("Answer in Korean."));

    let id = add(&sandbox, &["Keep the digest short.", "--job", "digest"]);
    sandbox.run(&["rule", "promote", &id, "--yes"]).exits(1).says("--file");
    sandbox.write("digest.md", "Write the digest.\n");
    sandbox.run(&["run", "--job", "digest", "--prompt-file", "digest.md", "--", "cat"]).success();
    promote(&sandbox, &id);
    assert!(sandbox.read("digest.md").contains("Keep the digest short."));
}

#[test]
fn a_teammate_gets_the_same_scope_expiry_and_check() {
    let (author, teammate) = (Sandbox::new(), Sandbox::new());
    author.write("AGENTS.md", "");
    let text = "Ask @ops about `a --> b` <!-- first.";
    let flags = [
        "--deny",
        "command:helm",
        "--except",
        "helm -->",
        "--path",
        "ops/**",
        "--until",
        "2026-03-05",
    ];
    promote(&author, &add(&author, &[&[text][..], &flags].concat()));
    teammate.write("AGENTS.md", author.read("AGENTS.md"));
    let agent = Agent::new(&teammate);
    assert!(!agent.may_run("cd ops && helm list") && agent.may_run("helm list"));
    assert!(agent.at(LATER).may_run("cd ops && helm list"));
}

#[test]
fn a_pinned_check_from_a_later_release_is_left_out_rather_than_widened() {
    let sandbox = Sandbox::new();
    let checks =
        r#"[{"deny":"command","match":"npm","weekdays":[5]},{"deny":"command","match":"yarn"}]"#;
    let line = format!(
        "- Never use npm or yarn. <!-- throughline {{\"id\":\"a\",\"new\":1,\"checks\":{checks}}} -->"
    );
    sandbox.write("AGENTS.md", line);
    let agent = Agent::new(&sandbox);
    assert!(agent.may_run("npm ci") && !agent.may_run("yarn"));
}

#[test]
fn a_replaced_rule_is_withheld_and_flagged_until_the_files_are_synced() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "");
    let old = add(&sandbox, &["Use npm, not pnpm."]);
    promote(&sandbox, &old);
    promote(&sandbox, &add(&sandbox, &["Never use sudo.", "--until", "2026-03-05"]));
    sandbox.run(&["rule", "replace", &old, "Use pnpm, not yarn."]).success();
    assert!(Agent::new(&sandbox).may_run("pnpm install"));
    assert!(!sandbox.run(&["recall", "install with npm"]).stdout.contains("Use npm"));
    sandbox.run(&["status"]).says("rule promote --sync");

    let mut sync = sandbox.command(&["rule", "promote", "--sync", "--yes"]);
    sync.env("THROUGHLINE_NOW", LATER).finish().success();
    let file = sandbox.read("AGENTS.md");
    assert!(
        file.contains("Use pnpm, not yarn.") && !file.contains("Use npm") && !file.contains("sudo")
    );
    assert!(!sandbox.run(&["status"]).stdout.contains("--sync"));
}

#[test]
fn a_full_or_broken_block_is_refused_and_left_alone() {
    let sandbox = Sandbox::new();
    let id = add(&sandbox, &["Never force-push."]);
    let full = format!(
        "<!-- throughline:begin -->\n{}<!-- throughline:end -->\n",
        "- Be kind.\n".repeat(40)
    );
    for (text, fault) in
        [(&*full, "is full"), ("a\n<!-- throughline:begin -->\nmine\n", "AGENTS.md:2")]
    {
        sandbox.write("AGENTS.md", text);
        sandbox.run(&["rule", "promote", &id, "--yes"]).exits(1).says(fault);
        assert_eq!(sandbox.read("AGENTS.md"), text);
    }
}

#[test]
fn a_repeated_correction_is_offered_or_promoted_by_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "");
    let say = |session, now| {
        Agent::new(&sandbox)
            .with("session_id", session)
            .at(now)
            .hears("Never commit the TODO file.")
    };
    assert!(!say("one", "2026-03-02T09:00:00Z").to_string().contains("rule promote"));
    assert!(say("two", "2026-03-03T09:00:00Z").to_string().contains("rule promote"));
    sandbox.run(&["status"]).says("Never commit the TODO file.").says("2 times");
    assert_eq!(sandbox.read("AGENTS.md"), "");

    sandbox.write("../.config/throughline/throughline.toml", "[promotion]\nautomatic = true\n");
    assert!(say("three", LATER).to_string().contains("rule demote"));
    assert!(sandbox.read("AGENTS.md").contains("Never commit the TODO file."));
}

#[test]
fn later_work_shows_whether_a_promotion_took() {
    let sandbox = Sandbox::new();
    let id = add(&sandbox, &["Never force-push."]);
    promote(&sandbox, &id);
    let agent = Agent::new(&sandbox).at(LATER);
    agent.ran("PostToolUse", "git status");
    sandbox.run(&["rule", "show", &id]).says("not exercised since");
    agent.ran("PostToolUse", "git push origin topic");
    sandbox.run(&["rule", "show", &id]).says("followed since");
    assert!(!agent.may_run("git push -f"));
    sandbox.run(&["rule", "show", &id]).says("broken since");
}

#[test]
fn a_banned_habit_in_one_run_is_named_in_the_next_brief() {
    let sandbox = Sandbox::new();
    sandbox.run(&["feedback", "--job", "digest", "Stop saying \"delve\"."]).success();
    sandbox.run(&["run", "--job", "digest", "--", "echo", "We delve into it."]).success();
    sandbox.run(&["brief", "--job", "digest"]).says("The last run wrote \"delve\"");
}
