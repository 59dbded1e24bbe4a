//! The verifier refuses each kind of false page, or the other tests would prove nothing.

use crate::verifier::verify;

const TEXT: &str = "ok 1\nok 2\nok 3\nsrc/a.c:1: error E1\nsrc/a.c:2: error E1\n--- a/b\n+++ b/b\n@@ -1 +1,2 @@\n-x\n+y\n+z\n\
    {\"list\": [1, 2, 3], \"one\": {\"name\": \"a b\", \"port\": 80}}\n";

#[test]
fn a_true_page_passes_and_one_change_makes_it_false() {
    let notes = [
        (
            r#"2 lines have "E1", the first at line 4"#,
            &[("2 l", "3 l"), ("2 l", "1 l"), ("2 l", "3+ l"), ("e 4", "e 5")][..],
        ),
        (r#"lines that have "ok" 2+, "E1" 2"#, &[("2+", "4+"), ("\" 2 ", "\" 1 ")]),
        (r#"lines that start with "src/a.c:" 2"#, &[("src/", ""), (" 2", " 1")]),
        (r#"at line 4 "error E1", 9 "-x""#, &[("4 \"", "3 \""), ("-x", "-y"), (", 9", " and 9")]),
        ("at line 5: src/a.c:2: error E1", &[("line 5", "line 4")]),
        ("b +2 -1, from line 6", &[("+2", "+3"), ("-1", "-0"), ("line 6", "line 7"), ("b +", "c +")]),
        ("in all, 1 files +2 -1", &[("1 f", "2 f"), ("+2", "+1")]),
        (
            r#"from line 12: "list": [… 3 items], "one": {"name": "a…", …}"#,
            &[("3 i", "4 i"), ("\"a…", "\"b…"), ("\": \"a", "\":\"a"), (", …}", "}"), ("12", "11")],
        ),
        ("the saved text is in /a", &[("the saved text is in", "2 failing tests in")]),
    ];
    let body = "ok 1\n[... lines 2-3 omitted, 2 like line 1 ...]\nsrc/a.c:1: [... part of line omitted ...] E1\n[... lines 5-12 omitted ...]";
    let of_body = [
        ("2-3", "2-4"),
        ("2 like", "1 like"),
        ("line 1 ", "line 4 "),
        ("ok 1", "ok"),
        ("5-12", "5-11"),
        ("c:1:", "c:2:"),
        ("] E1", "] error"),
    ];
    for (note, changes) in notes {
        let note = format!("[... {note} ...]\n");
        assert_eq!(verify(TEXT.as_bytes(), &format!("{note}{body}")), Ok(()));
        let false_notes = changes.iter().map(|(from, to)| note.replacen(from, to, 1) + body);
        for page in false_notes.chain(of_body.map(|(from, to)| note.clone() + &body.replacen(from, to, 1))) {
            assert!(verify(TEXT.as_bytes(), &page).is_err(), "{page}");
        }
    }
}
