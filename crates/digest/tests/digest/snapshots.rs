//! Whole digests, so that a review reads a change in what the model sees. `INSTA_UPDATE=always` rewrites them.

use dsh_spill_digest::Options;

use crate::{digested, inputs, within};

/// Small enough to read at a glance.
const ROOM: usize = 2400;
const NOTICE_BYTES: usize = 250;

#[test]
fn each_form() {
    for (name, form, text) in inputs::all() {
        let digested = digested(text.as_bytes(), within(ROOM), usize::MAX);
        assert!(text.len() > 10 * ROOM, "{name} is too small for any choice to matter");
        assert_eq!(digested.form(), form, "{name}");
        insta::assert_snapshot!(name, digested.render(ROOM).text);
    }
}

/// Each text at the size that the bundle gives it, or where that is the cap, at the size that `run` does.
#[test]
fn each_form_at_the_size_that_ships() {
    for (name, _, text) in inputs::all() {
        let digested = digested(text.as_bytes(), Options { auto: true, ..within(50_000) }, usize::MAX);
        let room = digested.wanted_room().min(16_000) - NOTICE_BYTES;
        insta::assert_snapshot!(format!("{name}_as_shipped"), digested.render(room).text);
    }
}

#[test]
fn an_explanation() {
    let (_, _, text) = inputs::all().swap_remove(0);
    insta::assert_snapshot!("explained", digested(text.as_bytes(), within(900), usize::MAX).explain(900));
}

#[test]
fn the_room_that_each_wants() {
    let wanted = |(name, _, text): (&str, &str, String)| {
        let room_under = |max_room| {
            digested(text.as_bytes(), Options { max_room, auto: true, ..Options::default() }, usize::MAX)
                .wanted_room()
        };
        let near = text.len() * 3 / 4;
        let near_cap = if room_under(near) == near { "the cap".into() } else { room_under(near).to_string() };
        format!("{name}: {near_cap} near the cap, {} far past it\n", room_under(text.len() / 3))
    };
    insta::assert_snapshot!(
        "rooms",
        inputs::all().into_iter().filter(|(.., text)| text.len() > 48_000).map(wanted).collect::<String>()
    );
}
