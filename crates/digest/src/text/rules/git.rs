//! What git and diff print.

rules! {
    DiffStart "^diff -{}", "git, diff", ["diff --git a/a b/a"], not ["different"];
    DiffStart "^diff {}/{}", "diff", ["diff a/b c/b"], not ["diff of the two"];
    DiffStart "^Index: {}", "Subversion", ["Index: a.c"], not ["Index"];
    DiffStart "^Only in {}", "diff -r", ["Only in a: b"], not ["Only one"];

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
}
