//! `revoke`.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use serde_json::json;

use crate::support::{EMPTY_SHA256, TestRepository};
use crate::uses::{ARTIFACT_HASH, IMAGE_DIGEST, build_object, build_plugin, create_platform};

const LIST: &str = "# Revoked artifacts\napiVersion: mcpg.dev/v1alpha1\nkind: MCPGRevocationList\nmetadata:\n  \
                    name: cluster-default\nspec:\n  revocations: []\n";

#[test]
fn entry_is_printed_for_file_stdin_or_digest() {
    let repository = TestRepository::new([("plugin.so", [0; 1024])]);
    for artifact in ["plugin.so", "-", ARTIFACT_HASH, &format!("sha256:{}", ARTIFACT_HASH.to_uppercase())] {
        let output = repository.run_with_stdin([0; 1024], &format!("revoke {artifact} --reason 'leaks: keys'"));
        assert!(
            output
                .expect_success()
                .starts_with(&format!("- artifactSha256: {ARTIFACT_HASH}\n  reason: \"leaks: keys\"\n  revokedAt: ")),
            "{output:?}"
        );
        assert!(output.stderr.contains("the SHA-256 of the artifact file"));
    }
    let output = repository.run_with_stdin("a".repeat(1_000_000), "revoke - --reason x");
    assert!(output.expect_success().contains("cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"));
}

#[test]
fn invalid_artifact_or_blank_reason_is_rejected() {
    let repository = TestRepository::empty();
    repository
        .run_cli(&format!("revoke registry.example/a@sha256:{ARTIFACT_HASH} --reason x"))
        .assert_error("identifies the image manifest");
    repository.run_cli("revoke e3b0c442 --reason x").assert_error("neither a file nor 64 hexadecimal digits");
    repository.run_cli(&format!("revoke {ARTIFACT_HASH} --reason ' '")).assert_error("--reason must not be blank");
}

#[test]
fn list_update_preserves_text_permissions_and_symlink() {
    let repository = TestRepository::new([("target.yaml", LIST)]);
    fs::set_permissions(repository.resolve_path("target.yaml"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("target.yaml", repository.resolve_path(".link.yaml")).unwrap();
    let entry = repository.run_cli(&format!("revoke {ARTIFACT_HASH} --reason 'a\n# b' --list .link.yaml"));
    let edited = repository.read_file("target.yaml");
    assert_eq!(edited, LIST.replace(" []", "") + &textwrap::indent(entry.expect_success(), "    "));
    assert_eq!(fs::metadata(repository.resolve_path("target.yaml")).unwrap().permissions().mode() & 0o777, 0o640);
    repository.run_check("target.yaml").assert_findings(0, &[]);

    repository
        .run_cli(&format!("revoke {ARTIFACT_HASH} --reason again --list target.yaml"))
        .assert_error("is already revoked");
    assert_eq!(repository.read_file("target.yaml"), edited);
}

#[test]
fn list_update_preserves_encoding() {
    let encode_utf16 = |text: &str| {
        format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let repository = TestRepository::new([("list.yaml", encode_utf16(LIST))]);
    let entry = repository.run_cli(&format!("revoke {ARTIFACT_HASH} --reason é --list list.yaml"));
    let expected = LIST.replace(" []", "") + &textwrap::indent(entry.expect_success(), "    ");
    assert_eq!(fs::read(repository.resolve_path("list.yaml")).unwrap(), encode_utf16(&expected));
}

#[test]
fn concurrent_updates_keep_every_entry() {
    let repository = TestRepository::new([("list.yaml", LIST)]);
    std::thread::scope(|scope| {
        for index in 0..8 {
            let repository = &repository;
            scope.spawn(move || {
                repository.run_cli(&format!("revoke {index:064} --reason x --list list.yaml")).expect_success().len()
            });
        }
    });
    assert_eq!(repository.read_file("list.yaml").matches("artifactSha256").count(), 8);
    repository.run_check("").assert_findings(0, &[]);
}

#[test]
fn input_that_cannot_be_artifact_is_rejected() {
    let repository = TestRepository::new([("list.yaml", LIST)]);
    for (contents, expected) in [
        ("", "is empty"),
        ("\u{feff} \r\n", "is empty"),
        (&format!("sha256:{ARTIFACT_HASH}\n"), "contains a hash"),
        (&format!("{ARTIFACT_HASH}  plugin.so\n"), "contains a hash"),
        ("version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"),
    ] {
        repository.write_file("plugin.so", contents);
        for (artifact, name) in [("plugin.so", "plugin.so"), ("-", "standard input")] {
            let output = repository.run_with_stdin(contents, &format!("revoke {artifact} --reason x --list list.yaml"));
            assert_eq!(output.assert_error(&format!("{name} {expected}")).stdout, "");
        }
    }
    repository.run_cli(&format!("revoke {EMPTY_SHA256} --reason x")).assert_error("is the SHA-256 of empty input");
    repository.run_cli("revoke - --reason x --context -").assert_error("the artifact or the context, but not both");
    assert_eq!(repository.read_file("list.yaml"), LIST);
}

#[test]
fn image_digest_is_rejected_with_hash_of_artifact() {
    let repository = create_platform();
    repository.write_file("list.yaml", LIST);
    let arguments = format!("revoke sha256:{} --reason x --list list.yaml --context .", IMAGE_DIGEST.to_uppercase());
    assert_eq!(repository.run_cli(&arguments).assert_error(&format!("instead: {ARTIFACT_HASH}")).stdout, "");
    repository.write_file("platform.yaml", build_plugin("redactor", None));
    repository.run_cli(&arguments).assert_error("No MCPGPlugin in the context has resolved that image");
    assert_eq!(repository.read_file("list.yaml"), LIST);
}

#[test]
fn list_of_uses_is_printed_for_plugin_hash_and_file() {
    let repository = create_platform();
    repository.write_file("plugin.so", [0; 1024]);
    let expected = repository.run_cli("uses redactor --context .").stdout;
    for artifact in ["--plugin redactor", ARTIFACT_HASH, "plugin.so"] {
        let output = repository.run_cli(&format!("revoke {artifact} --reason x --context ."));
        assert!(output.expect_success().contains(ARTIFACT_HASH));
        assert_eq!(output.stderr, expected);
    }
}

#[test]
fn plugin_without_exactly_one_hash_is_rejected() {
    let other_hash = "9".repeat(64);
    let repository = TestRepository::new([
        ("pending.yaml", build_plugin("redactor", None)),
        ("a.yaml", build_plugin("redactor", Some(ARTIFACT_HASH))),
        ("b.yaml", build_plugin("redactor", Some(&other_hash))),
    ]);
    let run_revoke = |arguments| repository.run_cli(&format!("revoke --reason x --plugin {arguments}"));
    run_revoke("redactor --context pending.yaml").assert_error("has no SHA-256 in status.resolvedDigest");
    run_revoke("redactor --context .").assert_error(&format!("Pass {ARTIFACT_HASH} or {other_hash} as ARTIFACT"));
    run_revoke("redactr --context .").assert_error(r#"Did you mean "redactor"?"#);
    assert!(run_revoke("redactor --context a.yaml --context pending.yaml").expect_success().contains(ARTIFACT_HASH));
}

#[test]
fn warning_names_list_that_does_not_apply() {
    let repository = create_platform();
    let spec = json!({"pluginSetRef": {"name": "filters"}, "revocationListRef": {"name": "strict"}});
    repository.write_file("gateway.yaml", build_object("MCPGGateway", "audited", spec));
    let list_warnings = |list_name| {
        repository.write_file("list.yaml", LIST.replace("cluster-default", list_name));
        let output = repository.run_cli("revoke --plugin redactor --reason x --list list.yaml --context .");
        assert!(output.expect_success().contains(ARTIFACT_HASH));
        Vec::from_iter(output.stderr.lines().filter_map(|line| line.strip_prefix("warning: ")).map(String::from))
    };
    assert_eq!(
        list_warnings("cluster-default"),
        [r#"add the entry to the list "strict" too, which is read by MCPGGateway payments/audited"#]
    );
    let warnings = list_warnings("strict");
    assert!(warnings[0].starts_with(r#"the list "strict" is not "cluster-default""#), "{warnings:?}");
    assert!(warnings[1].ends_with("which is read by MCPGGateway payments/checkout"), "{warnings:?}");
}

#[test]
fn list_update_preserves_owner_and_leaves_no_other_file() {
    let repository = TestRepository::new([("lists/list.yaml", LIST)]);
    let path = repository.resolve_path("lists/list.yaml");
    let get_owner = || fs::metadata(&path).map(|metadata| (metadata.uid(), metadata.gid())).unwrap();
    // Only the superuser can give a file to another user.
    if get_owner().0 == 0 {
        chown(&path, Some(1234), Some(5678)).unwrap();
    }
    let expected = get_owner();
    repository.run_cli(&format!("revoke {ARTIFACT_HASH} --reason x --list lists/list.yaml")).expect_success();
    assert_eq!(get_owner(), expected);
    assert_eq!(fs::read_dir(repository.resolve_path("lists")).unwrap().count(), 1);
}

#[test]
fn read_only_list_is_rejected() {
    let repository = TestRepository::new([("list.yaml", LIST)]);
    fs::set_permissions(repository.resolve_path("list.yaml"), fs::Permissions::from_mode(0o444)).unwrap();
    let output = repository.run_cli(&format!("revoke {ARTIFACT_HASH} --reason x --list list.yaml"));
    assert_eq!(output.assert_error("cannot update list.yaml: the file is read-only").stdout, "");
    assert_eq!(repository.read_file("list.yaml"), LIST);
}
