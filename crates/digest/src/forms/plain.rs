//! Text of no known form: its start and its end, as stock shows it. That is the floor.

use super::{Form, Layout, Stance};
use crate::page::Page;
use crate::page::room::USUAL_ROOM;
use crate::whole::Whole;

pub const FORM: Form = Form { name: "plain", why: "no other form was recognised", recognise: |_, _| None };

pub struct Plain;

impl Layout for Plain {
    fn fill(&self, page: &mut Page, whole: &Whole) {
        let eighths = if whole.options.hints.exit_code == Some(0) { 1 } else { 7 };
        page.within((page.left() / 8 * eighths).min(USUAL_ROOM), |page| whole.ranking.show_failures(page));
        page.within(page.left() / 4, |page| whole.ranking.show_standouts(page));
        whole.ends.show_both(page);
    }

    fn stance(&self) -> Stance {
        Stance::Covers
    }

    fn wanted_room(&self, whole: &Whole) -> usize {
        whole.reading_room()
    }
}
