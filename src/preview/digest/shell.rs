//! The lines that the harness's shell adds to a command's output.

const FAILED: [&str; 3] = ["[exit code: ", "[timed out after ", "[killed by signal: "];
const OTHERS: [&str; 6] = [
    STDERR,
    "[sandbox: ",
    "[status: ",
    "[output truncated; ",
    "[some output was dropped ",
    "[the beginning of ",
];

pub const STDERR: &str = "[stderr]";

pub fn is_marker(line: &[u8]) -> bool {
    matches!(line, [b'[', b'a'..=b'z', .., b']'])
        && FAILED.iter().chain(&OTHERS).any(|start| line.starts_with(start.as_bytes()))
}

pub fn says_failed(marker: &[u8]) -> bool {
    FAILED.iter().any(|start| marker.starts_with(start.as_bytes())) && marker != b"[exit code: 0]"
}
