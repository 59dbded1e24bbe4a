//! Shows the ends of a text if the preview that was asked for panics, whether it is reading or writing.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use super::ends::Ends;
use super::sink::{Preview, SharedBlock, Shown, Sink};
use crate::text::Text;

pub struct OrEnds<First> {
    /// `None` once it has panicked while it read.
    first: Option<First>,
    ends: Ends,
    /// The latest block is given to `ends` only once they are needed or another has come, which saves copying it.
    latest: Option<SharedBlock>,
    failure: OnceLock<String>,
}

impl OrEnds<Box<dyn Sink>> {
    pub fn new(first: impl Sink + 'static, max_room: usize) -> Self {
        Self {
            first: Some(Box::new(first)),
            ends: Ends::new(max_room),
            latest: None,
            failure: OnceLock::new(),
        }
    }
}

/// `None` if the work panics, and `failure` then says why.
fn attempt<T>(failure: &OnceLock<String>, work: impl FnOnce() -> T) -> Option<T> {
    let note = |panic: Box<dyn std::any::Any + Send>| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        tracing::error!(message, "the digest panicked");
        failure.get_or_init(|| message.unwrap_or("it panicked").into());
    };
    catch_unwind(AssertUnwindSafe(work)).map_err(note).ok()
}

impl Sink for OrEnds<Box<dyn Sink>> {
    fn write(&mut self, block: &SharedBlock) {
        if let Some(before) = self.latest.replace(Arc::clone(block)) {
            self.ends.push(Text::Bytes((*before).as_ref()), (**block).as_ref().len());
        }
        self.first.take_if(|first| attempt(&self.failure, || first.write(block)).is_none());
    }

    fn exited(&mut self, code: i32) {
        self.first.iter_mut().for_each(|first| first.exited(code));
    }

    fn is_quick_over(&self, text: &[u8]) -> bool {
        self.first.as_ref().is_none_or(|first| first.is_quick_over(text))
    }

    fn finish(self: Box<Self>) -> Box<dyn Preview> {
        let Self { first, ends, latest, failure } = *self;
        Box::new(OrEnds {
            first: first.and_then(|first| attempt(&failure, || first.finish())),
            ends,
            latest,
            failure,
        })
    }
}

impl OrEnds<Box<dyn Preview>> {
    fn ask<T>(&self, question: impl Fn(&dyn Preview) -> T) -> T {
        let answer =
            self.first.as_ref().and_then(|first| attempt(&self.failure, || question(first.as_ref())));
        answer.unwrap_or_else(|| {
            let mut ends = self.ends.clone();
            self.latest.iter().for_each(|block| ends.write(block));
            question(&ends)
        })
    }
}

impl Preview for OrEnds<Box<dyn Preview>> {
    fn bytes(&self) -> u64 {
        self.ends.bytes() + self.latest.as_ref().map_or(0, |block| (**block).as_ref().len() as u64)
    }

    fn lines(&self) -> u64 {
        self.ask(|preview| preview.lines())
    }

    fn render(&self, room: usize, path: Option<&str>) -> Shown {
        self.ask(|preview| preview.render(room, path))
    }

    fn wanted_bytes(&self) -> usize {
        self.ask(|preview| preview.wanted_bytes())
    }

    fn explain(&self, room: usize) -> String {
        self.ask(|preview| preview.explain(room))
    }

    fn failure(&self) -> Option<&str> {
        self.failure.get().map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Panics in the step that it names.
    struct Broken(&'static str);

    impl Sink for Broken {
        fn write(&mut self, _: &SharedBlock) {
            assert!(self.0 != "write", "in {}", self.0);
        }

        fn finish(self: Box<Self>) -> Box<dyn Preview> {
            assert!(self.0 != "finish", "in {}", self.0);
            self
        }
    }

    impl Preview for Broken {
        fn bytes(&self) -> u64 {
            0
        }

        fn lines(&self) -> u64 {
            0
        }

        fn render(&self, _: usize, _: Option<&str>) -> Shown {
            panic!("in render")
        }

        fn wanted_bytes(&self) -> usize {
            0
        }
    }

    #[test]
    fn a_panic_in_any_step_gives_the_ends_and_is_told() {
        for step in ["write", "finish", "render"] {
            let mut sink = Box::new(OrEnds::new(Broken(step), 60));
            (1..=99).for_each(|n| sink.write(&(Arc::new(format!("line {n}\n")) as SharedBlock)));
            let preview = sink.finish();
            let shown = preview.render(60, None).text;
            assert!(shown.starts_with("line 1\n[... lines 2-") && shown.ends_with("\nline 99\n"), "{shown}");
            assert_eq!(preview.failure(), Some(&*format!("in {step}")));
        }
    }
}
