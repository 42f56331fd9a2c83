//! Tables, actors and gauges that are brought up to date are those that a fresh reading gives.

use super::*;
use crate::console::Space;
use crate::console::address::Address;
use crate::symbols::machine::{ConsoleView, Copies, Location, Machine, Register};
use crate::symbols::value::Scalar;
use fastrand::Rng;

/// It has no plain memory, so it is given no kept reading.
struct ByteByByte<'a>(&'a dyn Machine);

impl Machine for ByteByByte<'_> {
    fn byte(&self, space: Space, address: u32) -> Option<u8> {
        self.0.byte(space, address)
    }

    fn register(&self, register: Register) -> u64 {
        self.0.register(register)
    }

    fn recorded(&self, table: usize) -> &[Vec<Scalar>] {
        self.0.recorded(table)
    }

    fn callers(&self) -> Vec<Address> {
        self.0.callers()
    }

    fn calls_of(&self, function: &Copies) -> u64 {
        self.0.calls_of(function)
    }

    fn previous(&self) -> Option<ConsoleView<'_>> {
        self.0.previous()
    }
}

/// Plays, travels, and alters what the tables show, or the bytes that their pointers lead to.
fn assert_kept_as_fresh(seed: u64, mut inspector: Inspector) {
    let mut random = Rng::with_seed(seed);
    let mut held = (Vec::new(), Vec::new());
    for step in 0..120 {
        let (kept, fresh) = {
            let (profile, machine) = (inspector.profile(), &inspector.play.machine());
            let reference = &ByteByByte(machine);
            assert_eq!(profile.read_actors(machine), profile.read_actors(reference), "step {step}");
            assert_eq!(profile.gauges(machine), profile.gauges(reference), "step {step}");
            (inspector.tables().all(), profile.read_tables(reference))
        };
        assert_eq!(kept, fresh, "step {step}");
        assert_eq!(held.0, held.1, "an earlier reading has changed at step {step}");
        let rows = kept.iter().flat_map(|table| &table.rows);
        let places = rows.flat_map(|row| &row.cells).filter_map(|cell| cell.place);
        let places: Vec<_> = places.map(|place| place.location).collect();
        held = if random.bool() { (kept, fresh) } else { Default::default() };
        let mut alter = |at, random: &mut Rng| _ = inspector.edit().overwrite(at, &[random.u8(..)]);
        match random.u8(..10) {
            0 | 1 if !places.is_empty() => alter(places[random.usize(..places.len())], &mut random),
            2 => alter(Location::main(Address::new(random.u32(0x120..0x128))), &mut random),
            3 => {
                let frames = inspector.play.frames();
                inspector.travel().seek_frame(frames.end.saturating_sub(random.u64(1..6)));
            }
            _ => inspector.finish_frame(),
        }
    }
}

#[test]
fn a_game_with_summaries_and_recorded_rows() {
    let game = Game::open(&GameFiles::default()).unwrap();
    assert_kept_as_fresh(1, after(120, inspect(game, start(&["start@60", "right@90+200"]))));
}

#[test]
fn columns_of_every_kind_of_input() {
    let profile = r#"
        extends = "vdp"
        [tables.mixed]
        array = "actors"
        live = "$index != *(u8*)0x121 % 8"
        [tables.mixed.columns]
        number = "$index"
        title = "text((char*)0x120)"
        in_rom = "$index + *(u8*)0x123"
        shared = "$index + (*(u8*)0x124 + *(u8*)0x125)"
        neighbour = "(&it)[1].x"
        frame = "$index + $frame"
        before = "previous(actors[0].x)"
        sprite = "$index + vdp_sprites[0].x"
        linking = "count(vdp_sprites, link == outer.number)"
        [tables.timed]
        array = "actors"
        live = "($frame + $index) % 3"
        name = "$frame"
    "#;
    assert_kept_as_fresh(2, after(40, demo_with_profile(profile)));
}

#[test]
fn rows_that_have_not_changed_are_shared() {
    let inspector = after(40, demo(PLAY));
    let read = || inspector.tables().read(inspector.profile().table("actors").unwrap());
    let (first, second) = (read(), read());
    assert!(Arc::ptr_eq(&first.rows[0], &second.rows[0]));
}
