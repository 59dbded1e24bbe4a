//! What git, diff and grep print, and what the files in a diff are.

rules! {
    GitDiffStart "^diff --git {it}", "git", ["diff --git a/a b/a"], not ["diff --github"];
    GitDiffStart "^diff --cc {it}", "git", ["diff --cc a.c"], not ["diff -c a b"];
    GitDiffStart "^diff --combined {it}", "git", ["diff --combined a.c"], not ["diff -c a b"];
    DiffStart "^diff -{w} {it}", "diff", ["diff -ru a/b c/b"], not ["different"];
    DiffStart "^diff {w}/{w} {it}", "diff", ["diff a/b c/b"], not ["diff of the two"];
    DiffStart "^Index: {it}", "Subversion", ["Index: a.c"], not ["Index"];
    OneSided "^Only in {it}", "diff -r", ["Only in a: b"], not ["Only one"];
    BinaryDiffers "^Binary files {} and {it} differ", "diff", ["Binary files a and b differ"], not ["Binary files"];

    DiffHeader "^index {}", "git", ["index 1a..2b 100644"], not [" index 1a..2b 100644"];
    DiffHeader "^new {}", "git", ["new file mode 100644"], not [" new file mode 100644"];
    DiffHeader "^old {}", "git", ["old mode 100644"], not [" old mode 100644"];
    DiffHeader "^deleted {}", "git", ["deleted file mode 100644"], not [" deleted file mode 100644"];
    DiffHeader "^rename {}", "git", ["rename from a"], not [" rename from a"];
    DiffHeader "^copy {}", "git", ["copy from a"], not [" copy from a"];
    DiffHeader "^similarity {}", "git", ["similarity index 90%"], not [" similarity index 90%"];
    DiffHeader "^dissimilarity {}", "git", ["dissimilarity index 90%"], not [" dissimilarity index 90%"];
    DiffHeader "^Binary {}", "git", ["Binary files a and b differ"], not [" Binary files a and b differ"];
    DiffHeader "^===={}", "Subversion", ["======"], not [" ======"];
    DiffHeader "^GIT binary{}", "git", ["GIT binary patch"], not [" GIT binary patch"];
    DiffHeader "^mode {}", "git", ["mode 100644,100755..100755"], not [" mode change"];
    DiffHeader "^literal {n}", "git", ["literal 12"], not ["literal text"];
    DiffHeader "^delta {n}", "git", ["delta 12"], not ["delta force"];

    FileStatus "^{it} file mode {}", "git", ["new file mode 100644", "deleted file mode 100644"], not ["new file"];
    FileStatus "^new {it} {n}", "git", ["new mode 100755"], not ["old mode 100644"];
    FileStatus "^{it} from {}", "git", ["rename from a", "copy from a"], not ["rename to a"];
    FileStatus "^{it} files {} differ", "git", ["Binary files a and b differ"], not ["Binary files"];
    FileStatus "^GIT {it} patch", "git", ["GIT binary patch"], not ["GIT patch"];
    MovedTo "^rename to {it}", "git", ["rename to a"], not ["rename from a"];
    MovedTo "^copy to {it}", "git", ["copy to a"], not ["copy from a"];

    CommitField "^Author{}", "git", ["Author: A"], not ["    Author: A"];
    CommitField "^Merge:{}", "git", ["Merge: 1a 2b"], not ["    Merge: 1a 2b"];
    CommitField "^Date:{}", "git", ["Date: today"], not ["    Date: today"];
    CommitField "^Commit{}", "git", ["CommitDate: today"], not ["    CommitDate: today"];
    CommitField "^tree {}", "git", ["tree 1a"], not ["    tree 1a"];
    CommitField "^parent {}", "git", ["parent 1a"], not ["    parent 1a"];
    CommitField "^author {}", "git", ["author A"], not ["    author A"];
    CommitField "^committer {}", "git", ["committer A"], not ["    committer A"];
    CommitField "^gpg{}", "git", ["gpgsig a"], not ["    gpgsig a"];
    CommitField "^Reflog{}", "git", ["Reflog: a"], not ["    Reflog: a"];
    CommitField "^Notes{}", "git", ["Notes:"], not ["    Notes:"];

    MailStart "^From {it} Mon Sep 17 00:00:00 2001", "git format-patch", ["From 1a2b Mon Sep 17 00:00:00 2001"], not ["From a Mon Jan 5 10:00:00 2026"];
    MailSubject "^Subject: {it}", "git format-patch", ["Subject: [PATCH] Mend"], not ["Subjects"];
    Stat "{n} file{} changed{}", "git", [" 2 files changed, 1 insertion(+)"], not ["2 files"];
    Stat "{w} mode {n} {}", "git", [" create mode 100644 a.c"], not ["debug mode on"];
    Stat "mode change {}", "git", [" mode change 100644 => 100755 a"], not ["mode changed"];
    Stat "rename {}%)", "git", [" rename a => b (90%)"], not ["rename a"];

    Generated "{}.lock{}", "Cargo, Yarn, Bun", ["Cargo.lock"], not ["clock.rs"];
    Generated "{}-lock.{}", "npm, pnpm", ["package-lock.json"], not ["lock.js"];
    Generated "{}go.sum{}", "Go", ["go.sum"], not ["go.mod"];
    Generated "{}shrinkwrap{}", "npm", ["npm-shrinkwrap.json"], not ["wrap.js"];
    Generated "{}.min.{}", "minifiers", ["a.min.js"], not ["admin.js"];
    Generated "{}.map{}", "bundlers", ["a.js.map"], not ["map.js"];
    Generated "{}.snap{}", "Jest, insta", ["a.snap"], not ["snap.rs"];
    Generated "{}generated{}", "code generators", ["generated/a.rs"], not ["generate.rs"];
    Generated "{}.pb.{}", "protoc", ["a.pb.go"], not ["pb.go"];
    Generated "{}_pb2.{}", "protoc", ["a_pb2.py"], not ["pb2.py"];
    Generated "{}dist/{}", "bundlers", ["dist/a.js"], not ["dist.js"];
    Generated "{}vendor/{}", "Go, Composer", ["vendor/a.go"], not ["vendor.go"];
    Generated "{}node_modules/{}", "npm", ["node_modules/a.js"], not ["modules/a.js"];
    Generated "{}.svg{}", "drawing programs", ["a.svg"], not ["svg.rs"];
    Generated "{}.gen.{}", "code generators", ["a.gen.ts"], not ["gen.ts"];

    TestFile "{}test/{}", "Node, Maven", ["test/a.js", "src/test/A.java"], not ["test.js"];
    TestFile "{}tests/{}", "pytest, Cargo", ["tests/a.py"], not ["tests.md"];
    TestFile "{}__test{}", "Jest, AVA", ["__tests__/a.js"], not ["attest.js"];
    TestFile "{}testdata/{}", "Go", ["a/testdata/b.txt"], not ["testdata.go"];
    TestFile "{}fixtures/{}", "many", ["fixtures/a.xml"], not ["fixtures.py"];
    TestFile "{}_test.{}", "Go", ["a_test.go"], not ["latest.go"];
    TestFile "{}.test.{}", "Jest", ["a.test.ts"], not ["latest.ts"];
    TestFile "{}spec.{w}", "Jasmine, RSpec", ["a.spec.ts", "a_spec.rb"], not ["special.ts"];
    SupportFile "{}.md", "Markdown", ["README.md"], not ["a.mdb"];
    SupportFile "{}.rst", "Sphinx", ["index.rst"], not ["first"];
    SupportFile "{}.txt", "pip", ["requirements.txt"], not ["txt.c"];
    SupportFile "{}.json", "many", ["package.json"], not ["json.c"];
    SupportFile "{}.yml", "CI runners", [".github/workflows/ci.yml"], not ["yml.c"];
    SupportFile "{}.yaml", "CI runners", [".pre-commit-config.yaml"], not ["yaml.c"];
    SupportFile "{}.toml", "Cargo, pip", ["Cargo.toml"], not ["toml.rs"];
    SupportFile "{}.csv", "data", ["a.csv"], not ["csv.rs"];
    SupportFile "{}.po", "gettext", ["de.po"], not ["repo"];
    SupportFile "{}-info/{}", "Python", ["a.dist-info/RECORD"], not ["info/a.py"];
    SupportFile "{}docs/{}", "many", ["docs/conf.py"], not ["docs.py"];

    Import "import {}", "Python, JavaScript, Java, Go", ["import os"], not ["important = 1"];
    Import "from {w} import {}", "Python", ["from a import b"], not ["from here on"];
    Import "} from {}", "JavaScript", ["} from './a'"], not ["} else {"];
    Import "export {} from {}", "JavaScript", ["export * from './a'"], not ["export const a = 1"];
    Import "const {} = require({}", "Node", ["const a = require('a')"], not ["const a = 1"];
    Import "var {} = require({}", "Node", ["var a = require('a')"], not ["var a = 1"];
    Import "use {};", "Rust, PHP", ["use std::fmt;"], not ["use it well"];
    Import "using {w};", "C#", ["using System;"], not ["using (var a = b) {"];
    Import "#include {}", "C", ["#include <a.h>"], not ["# include it"];

    BareFileName "{w}file", "make, Docker, Bundler", ["Makefile", "Dockerfile"], not ["file"];
    BareFileName "README", "many", ["README"], not ["READ"];
    BareFileName "LICENSE", "many", ["LICENSE"], not ["License"];
    Filter "head", "Unix", ["head"], not ["headless"];
    Filter "tail", "Unix", ["tail"], not ["tailwind"];
    Filter "sort", "Unix", ["sort"], not ["isort"];
    Filter "sed", "Unix", ["sed"], not ["sedan"];
    Filter "cut", "Unix", ["cut"], not ["cute"];
    Filter "true", "Unix", ["true"], not ["truer"];
    SearchRemark "^grep: {}", "grep", ["grep: a.png: binary file matches"], not ["grep:1:a"];
    SearchRemark "^rg: {}", "ripgrep", ["rg: a: Permission denied"], not ["rg:1:a"];
    SearchRemark "^Binary file {} matches", "grep, git grep", ["Binary file a.png matches"], not ["Binary file"];
    VerdictAfterPlace "^{w}:PASS", "Unity", ["test_a:PASS"], not ["case a:PASS"];
    VerdictAfterPlace "^{w}:FAIL{}", "Unity", ["test_a:FAIL: Expected 1"], not ["case a:FAIL"];
    VerdictAfterPlace "^{w}:IGNORE{}", "Unity", ["test_a:IGNORE"], not ["case a:IGNORE"];
}
