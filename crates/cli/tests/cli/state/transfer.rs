use super::*;

fn used() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&["Always use npm.", "what is this?", "Use pnpm from now on, not npm."]);
    sandbox.run(&["rule", "add", "Never force-push.", "--user"]).success();
    sandbox
        .run(&["run", "--job", "report", "--", "throughline", "checkpoint", "page 1 is done"])
        .success();
    sandbox.run(&["once", "pay", "--", "true"]).success();
    sandbox
}

#[test]
fn an_export_comes_back_whole_and_only_once() {
    let sandbox = used();
    let reference = hand_off(&sandbox, "Read every part.");
    assert!(answer(&sandbox, shell(&sandbox, "git push -f")).contains(RULE));
    let views = [
        &["rules", "--all", "--json"][..],
        &["runs", "--json"],
        &["effects", "--json"],
        &["status", "--json"],
        &["expand", &reference],
    ];
    let look = || views.map(|view| sandbox.run(view).success().stdout);
    let before = look();
    let export = sandbox.run(&["export"]).success().stdout;
    fs_err::remove_dir_all(&sandbox.state).unwrap();
    for _ in 0..2 {
        sandbox.command(&["import"]).finish_with_input(&export).success();
        assert_eq!(sandbox.run(&["export"]).stdout, export);
    }
    assert_eq!(look(), before);
    sandbox.run(&["check", "--command", "git push --force"]).exits(1);
    sandbox.run(&["once", "pay", "--", "false"]).success();
}

#[test]
fn a_secret_that_was_stored_in_the_clear_is_not_exported_promoted_or_judged() {
    let sandbox = Sandbox::new();
    let rule = "Never run `deploy --region north7`; log in with north7 as me.";
    sandbox.learn_turns(&[&format!("remember: {rule}"), r#"{"region": "north7"}"#]);
    sandbox.run(&["run", "--job", "report", "--", "echo", "north7"]).success();
    sandbox.run(&["once", "pay", "--", "echo", "north7"]).success();
    let clear = sandbox.run(&["export"]).success().says("north7").stdout;
    // A new pattern does to stored text what a new release does.
    sandbox.write("../.config/throughline/throughline.toml", "[privacy]\nredact = ['north\\d']\n");

    let export = sandbox.run(&["export"]).success().says("[redacted]").stdout;
    assert!(!export.contains("north7"), "{export}");
    let rules = sandbox.run(&["export", "--rules"]).success().says("[redacted]").stdout;
    assert!(!rules.contains("north7"), "{rules}");
    for known in [&export, &clear] {
        sandbox.command(&["import"]).finish_with_input(known).success();
        assert_eq!(sandbox.run(&["export"]).stdout, export);
    }

    let id = sandbox.json(&["rules", "--json"])[0]["id"].take();
    let promote = ["rule", "promote", id.as_str().unwrap(), "--file", "AGENTS.md", "--yes"];
    sandbox.run(&promote).success();
    let promoted = fs_err::read_to_string(sandbox.project.join("AGENTS.md")).unwrap();
    assert!(promoted.contains("--region [redacted]") && !promoted.contains("north7"), "{promoted}");

    sandbox.run(&["review", "--with", "cat > asked"]);
    let asked = sandbox.read("asked");
    assert!(asked.contains("--region [redacted]") && !asked.contains("north7"), "{asked}");
}

#[test]
fn an_import_adds_to_what_is_there() {
    let sandbox = used();
    sandbox.run(&["export", "../saved.jsonl"]).success();
    fs_err::remove_dir_all(&sandbox.state).unwrap();
    // The same path on another machine is another folder, and so has another id.
    fs_err::remove_dir_all(sandbox.project.join(".git")).unwrap();
    sandbox.git(&["init", "-q"]);
    sandbox.run(&["rule", "add", "Never edit anything in vendor/."]).success();
    sandbox.run(&["import", "../saved.jsonl"]).success();

    assert_eq!(sandbox.rule_texts().len(), 3);
    sandbox.run(&["runs", "--json"]).says("page 1 is done");
    for (command, rule) in
        [("git push -f", "force-push"), ("rm vendor/a", "vendor/"), ("npm i", "pnpm")]
    {
        sandbox.run(&["check", "--command", command]).exits(1).says(rule);
    }
}

#[test]
fn an_export_that_is_damaged_or_newer_changes_nothing() {
    let export = used().run(&["export"]).stdout;
    let sandbox = Sandbox::new();
    for (input, cause) in [
        (export.replace("{\"kind\":\"end\"}", ""), "was cut short"),
        (export.replace("\"format\":2", "\"format\":99"), "a newer throughline wrote it"),
        (export.replace("\"table\":\"turns\"", "\"table\":\"turns; --\""), "there is no table"),
        ("{\"role\": \"user\"}".to_owned(), "standard input:1"),
    ] {
        sandbox.command(&["import"]).finish_with_input(input).exits(1).says(cause);
        assert!(sandbox.rule_texts().is_empty());
    }
}

#[test]
fn a_long_ledger_is_exported_in_parts_and_comes_back_whole() {
    let sandbox = Sandbox::new();
    for _ in 0..22 {
        sandbox.run(&["run", "--job", "j", "--", "true"]).success();
    }
    let export = sandbox.run(&["export"]).success().stdout;
    assert!(export.matches("{\"kind\":\"ledger\"").count() > 1);
    fs_err::remove_dir_all(&sandbox.state).unwrap();
    sandbox.command(&["import"]).finish_with_input(&export).success();
    assert_eq!(sandbox.run(&["export"]).stdout, export);
}

#[test]
fn an_endless_line_is_refused_by_import_and_by_the_mcp_server() {
    let sandbox = Sandbox::new();
    for (start, command, cause) in [
        ("{", "import", "this is not what `throughline export` writes"),
        (
            "{\"kind\":\"throughline-export\",\"format\":2}\n{",
            "import",
            "over the limit of 256 MiB",
        ),
        ("{", "mcp", "over the limit of 4 MiB"),
    ] {
        let script = "{ printf %s \"$1\"; cat /dev/zero; } | throughline \"$2\"";
        sandbox
            .program("sh")
            .args(["-c", script, "sh", start, command])
            .finish()
            .exits(1)
            .says(cause);
    }
}
