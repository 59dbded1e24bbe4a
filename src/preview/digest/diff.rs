//! A unified diff: every file's name, and then the same number of lines from each.

/// Where a line stands in a diff.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The shortest of a file's headers that names it.
    Name,
    OtherHeader,
    /// So many lines into its file's hunks.
    Hunk(u16),
}

impl Role {
    /// On the scale of a log's lines, of which a diff may have a few around it.
    pub fn worth(self) -> f32 {
        match self {
            Self::Name => 50.0,
            Self::OtherHeader => 0.01,
            Self::Hunk(depth) => 0.2 + 0.3 / (f32::from(depth) + 1.0),
        }
    }
}

#[derive(Default)]
pub struct Tracker {
    last: Option<Role>,
    /// The last line would begin a file, if `+++` came next.
    after_minuses: bool,
    named_by_command: bool,
}

impl Tracker {
    /// The line's role, and whether it takes over from its file's last [`Role::Name`].
    pub fn next(&mut self, line: &[u8]) -> (Option<Role>, bool) {
        let after_minuses = std::mem::replace(&mut self.after_minuses, line.starts_with(b"--- "));
        if self.last.is_none() && !matches!(line.first_chunk(), Some(b"diff" | b"+++ ")) {
            return (None, false);
        }
        let names_new_file = after_minuses && line.starts_with(b"+++ ");
        let is_deletion = names_new_file && line.starts_with(b"+++ /dev/null");
        let takes_over = names_new_file && self.named_by_command && !is_deletion;
        self.last = match (self.last, line) {
            (_, [b'd', b'i', b'f', b'f', b' ', b'-', ..]) => {
                self.named_by_command = true;
                Some(Role::Name)
            }
            _ if names_new_file && !(is_deletion && self.named_by_command) => Some(Role::Name),
            (Some(Role::Name | Role::OtherHeader), [b'@', b'@', ..]) => {
                self.named_by_command = false;
                Some(Role::Hunk(0))
            }
            (Some(Role::Hunk(depth)), [] | [b' ' | b'+' | b'-' | b'\\' | b'@', ..]) => {
                Some(Role::Hunk(depth.saturating_add(1)))
            }
            (Some(Role::Name | Role::OtherHeader), _) if is_extended_header(line) => Some(Role::OtherHeader),
            _ => None,
        };
        (self.last, takes_over)
    }
}

fn is_extended_header(line: &[u8]) -> bool {
    const STARTS: [&str; 11] = [
        "--- ",
        "+++ ",
        "index ",
        "new ",
        "old ",
        "deleted ",
        "rename ",
        "copy ",
        "similarity ",
        "dissimilarity ",
        "Binary ",
    ];
    STARTS.iter().any(|start| line.starts_with(start.as_bytes()))
}
