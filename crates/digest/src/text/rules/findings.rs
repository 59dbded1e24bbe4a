//! What compilers and linters print around a finding.

rules! {
    FindingLead "^error:{}", "rustc", ["error: no"], not ["  error: no"];
    FindingLead "^error[{}", "rustc", ["error[E0308]: mismatched types"], not ["errors[0]"];
    FindingLead "^warning:{}", "rustc", ["warning: unused"], not ["warnings: 2"];
    FindingLead "^warning[{}", "ty", ["warning[a-b]: unused"], not ["warnings[0]"];
    FindingLead "× {}", "oxlint, Biome", ["  × eslint(no-var): no"], not ["  ×"];
    FindingLead "⚠ {}", "oxlint", ["  ⚠ eslint(no-var): no"], not ["  ⚠"];
    FindingLead "x {w}({w}): {}", "oxlint without Unicode", ["  x eslint(no-var): no"], not ["  x = f(a)"];
    FindingLead "! {w}({w}): {}", "oxlint without Unicode", ["  ! eslint(no-var): no"], not ["  ! a"];

    Arrow "--> {it}", "rustc, Ruff", ["  --> a.rs:1:2"], not ["a --> b"];
    Arrow "┌─ {it}", "codespan", ["  ┌─ a.rs:1:2"], not ["┌───┐"];
    Arrow "╭─[{it}", "miette", ["   ╭─[a.js:1:2]"], not ["╭───╮"];
    Arrow ",-[{it}", "miette without Unicode", ["   ,-[a.js:1:2]"], not [",-1"];
    PlaceAbove "^In {it}:", "ShellCheck", ["In a.sh line 3:"], not ["In the end"];

    Aside "^help:{}", "rustc", ["help: remove it"], not ["helper: a"];
    Aside "^note:{}", "rustc", ["note: defined here"], not ["notes: a"];
    Aside "^...{}", "rustc", ["...   |"], not ["a ..."];
    Aside "^In file included from{}", "GCC, Clang", ["In file included from a.c:1:"], not ["In file a"];
    Aside "^{w}: In {}:", "GCC", ["a.c: In function 'main':"], not ["a.c: In short"];
    Aside "^Did you mean{}", "ShellCheck", ["Did you mean: "], not ["Did it"];
    Correction "^Did you mean:", "ShellCheck", ["Did you mean: "], not ["Did you mean: a"];

    LintName "= {}#[warn({it}){}", "rustc", ["  = note: `#[warn(unused)]` on by default"], not ["#[warn(unused)]"];
    LintName "= {}#[deny({it}){}", "rustc", ["  = note: `#[deny(a::b)]` on by default"], not ["#[deny(a)]"];
    LintName "= {}.html#{it}", "Clippy", ["  = help: visit https://a/index.html#eq_op"], not ["see a.html#b"];
    LateCode "{} (report{w})", "Pyright", ["    \"A\" is no \"B\" (reportArgumentType)"], not ["    if (report)", "    print(reported)"];
}
