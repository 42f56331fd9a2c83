mod chains;

use super::*;
use crate::console::address::Address;
use crate::console::observer::{Event, Flow, Observer, Step, Watch};
use crate::console::{Console, Space};
use crate::debug::pixel::{Layer, source_of_pixel};
use crate::inspector::viewers::sheets::Sheet;
use crate::inspector::viewers::video::Plane;
use crate::inspector::why::Change;
use std::collections::{BTreeMap, HashSet};

/// The last write to each byte of work RAM: its frame, its instruction, and the old and new value.
#[derive(Default)]
struct EveryWrite(BTreeMap<u16, (u64, Address, u8, u8)>);

impl Observer for EveryWrite {
    fn watch(&self) -> Watch {
        Watch { reads: false, writes: true }
    }

    fn stepped(
        &mut self,
        step: Step,
        events: crate::debug::tracker::Events,
        console: &Console,
    ) -> Flow {
        let (Step::Instruction { pc, .. } | Step::Interrupt { from: pc, .. }) = step else {
            return Flow::Continue;
        };
        for (_, event) in events {
            if let Event::Write(access, old) = *event
                && let Some(offset) = access.address.in_work_ram()
            {
                for index in 0..access.bytes {
                    let byte = |word: u16| (word >> (8 * (access.bytes - 1 - index))) as u8;
                    self.0.insert(
                        offset + u16::from(index),
                        (console.frame(), pc, byte(old), byte(access.value)),
                    );
                }
            }
        }
        Flow::Continue
    }
}

#[test]
fn why_agrees_with_a_log_of_every_write() {
    let mut random = fastrand::Rng::with_seed(3);
    for cap in [DEFAULT_HISTORY_BYTES, 50_000] {
        let mut inspector = after(80, Inspector::new(demo_game(), start(&[]), Some(cap)).unwrap());
        let mut console = Console::new(inspector.game().rom.clone(), Model::new(Region::Us));
        let mut log = EveryWrite::default();
        for frame in [20, 47, 79] {
            while console.frame() <= frame {
                console.run(&mut log);
            }
            inspector.travel().seek_frame(frame);
            let written: Vec<_> = log.0.keys().copied().collect();
            for offset in (0..12).map(|_| written[random.usize(..written.len())]).chain([0x8000]) {
                let place =
                    inspector.expressions().place_of(&format!("*(u8*)0xFF{offset:04X}")).unwrap();
                let found = inspector.why().last_write(&place).unwrap().map(|write| {
                    let [old, new] =
                        [write.old, write.new.unwrap()].map(|value| value.number().unwrap() as u8);
                    (write.frame, write.pc, old, new)
                });
                assert_eq!(found, log.0.get(&offset).copied(), "{offset:04X} at frame {frame}");
            }
        }
    }
}

#[test]
fn why_leads_to_the_line_and_can_go_there() {
    let mut inspector = after(60, demo(&["b@40+1"]));
    let place = inspector.expressions().place_of("game.lag_frames").unwrap();
    let write = inspector.why().last_write(&place).unwrap().unwrap();
    assert_eq!((write.frame, write.file.as_deref()), (41, Some("main.c")));
    let source = include_str!("../../../../roms/star-catcher/main.c");
    assert_eq!(
        source.lines().nth(write.line.unwrap() as usize - 1).unwrap().trim(),
        "game.lag_frames++;"
    );
    let stack: Vec<_> = write.stack.iter().map(|entry| &*entry.function).collect();
    assert_eq!(stack, ["vertical_interrupt", "overrun", "main"]);
    inspector.travel().seek(write.moment);
    assert_eq!(inspector.console().registers().pc(), write.pc.get());
    inspector.edit().set(&place, "9").unwrap();
    assert_eq!(inspector.why().last_write(&place).unwrap().unwrap().by, "debugger");
}

#[test]
fn every_pixel_has_the_colour_of_the_palette_entry_named_for_it() {
    let inspector = after(70, demo(PLAY));
    let vdp = &inspector.console().hardware().vdp;
    let picture = inspector.console().picture();
    let mut shown = BTreeMap::new();
    let mut layers = HashSet::new();
    for (x, y) in (0..224).flat_map(|y| (0..320).map(move |x| (x, y))) {
        let source = source_of_pixel(vdp, x, y);
        let colour = &vdp.cram[2 * usize::from(source.palette_entry)..][..2];
        assert_eq!(*shown.entry(colour).or_insert(picture.row(y)[x]), picture.row(y)[x], "{x},{y}");
        layers.insert(source.layer as u8);
    }
    assert!(layers.len() >= 3 && shown.len() > 10);
}

#[test]
fn mode_4s_pixels_and_its_plane_are_read_as_the_screen_draws_them() {
    // The right columns and the top rows are locked, the sprites are tall, and both scrolls are uneven.
    let registers = [0x80C4, 0x82FF, 0x85FF, 0x882B, 0x8915, 0x8142];
    let main = [registers.map(|it| [0x30BC, it]).concat(), vec![0x60FE]].concat();
    let mut inspector = after(1, inspect(program(&main, &[RTE], &[]), start(&[])));
    let mut random = fastrand::Rng::with_seed(4);
    for (space, size) in [(Space::Vram, 0x4000), (Space::Cram, 64)] {
        let noise: Vec<_> = (0..size).map(|_| random.u8(..0xD0)).collect();
        inspector.edit().set_memory(space, 0, &noise).unwrap();
    }
    let inspector = after(2, inspector);
    let vdp = &inspector.console().hardware().vdp;
    let plane = Sheet::Plane(Plane::A).image(vdp).unwrap();
    let mut layers = HashSet::new();
    for (x, y) in (0..192).flat_map(|y| (0..256).map(move |x| (x, y))) {
        let source = source_of_pixel(vdp, x, y);
        let shown = &inspector.console().picture().row(y)[x][..3];
        assert_eq!(vdp.colours()[usize::from(source.palette_entry)], shown, "{x},{y}");
        if source.layer == Layer::PlaneA {
            let [across, down] = vdp.mode_4_place_under([x, y]).unwrap();
            assert_eq!(plane.pixels[256 * down + across], shown, "{x},{y}");
        }
        layers.insert(source.layer as u8);
    }
    assert_eq!(layers.len(), 3);
}

#[test]
fn mode_4s_pixel_is_traced_to_the_writes_of_its_cell_its_tile_and_its_colour() {
    let control = |word| [0x30BC, word];
    let data = |word| [0x317C, word, 0xFFFC];
    // Tile 9 gets colour 5 in its first row, and the first cell gets that tile.
    let set_up = [0x8004, 0x8F01, 0x82FF, 0x8100].map(control).concat();
    let main: [&[u16]; 10] = [
        &set_up,
        &control(0x4120),
        &data(0x00FF),
        &data(0x00FF),
        &control(0x7800),
        &data(9),
        &control(0xC005),
        &data(0x3F),
        &control(0x8140),
        &[0x60FE],
    ];
    let inspector = after(3, inspect(program(&main.concat(), &[RTE], &[]), start(&[])));
    let report = inspector.why().pixel(2, 0).unwrap();
    assert_eq!((report.layer, report.tile, report.palette_entry), (Layer::PlaneA, Some(9), 5));
    let writes = report.parts.iter().filter_map(|it| it.write.as_ref());
    let writers = writes.map(|write| write.pc.get() as usize);
    let start_of = |part: usize| ENTRY + 2 * (SET_UP.len() + main[..part].concat().len());
    assert_eq!(writers.collect::<Vec<_>>(), [5, 2, 3, 7].map(start_of));
}

#[test]
fn a_sprites_pixel_is_followed_through_dma_to_the_code_that_placed_it() {
    let inspector = after(70, demo(PLAY));
    let vdp = &inspector.console().hardware().vdp;
    let mut pixels = (0..224).flat_map(|y| (0..320).map(move |x| (x, y)));
    let (x, y) = pixels.find(|&(x, y)| source_of_pixel(vdp, x, y).layer == Layer::Sprite).unwrap();
    let report = inspector.why().pixel(x, y).unwrap();
    let dma =
        report.parts.iter().find(|part| part.what == "sprite x").unwrap().write.clone().unwrap();
    let writer = dma.source.unwrap().write.unwrap();
    assert_eq!((dma.frame, dma.by, writer.frame, &writer.new), (69, "dma", 68, &dma.new));
    assert!(writer.stack.iter().any(|entry| &*entry.function == "draw_sprites"));
}

#[test]
fn a_bit_fields_answer_passes_over_writes_to_its_neighbours() {
    // The upper half of the byte is set once, and the lower half changes in each frame.
    let game = program(&[0x0038, 0x50, 0x8000, 0x60FE], &[0x0A38, 1, 0x8000, RTE], &[]);
    let inspector = after(9, inspect(game, start(&[])));
    let mut place = inspector.expressions().place_of("*(u8*)0xFF8000").unwrap();
    place.bits = Some(crate::symbols::types::Bits { shift: 4, width: 4 });
    let write = inspector.why().last_write(&place).unwrap().unwrap();
    assert_eq!((write.frame, write.pc.get() as usize), (0, ENTRY + 2 * SET_UP.len()));
}

#[test]
fn the_last_change_is_found_behind_writes_of_the_same_value() {
    // Each frame counts in 8000, stores that count over 64 in 8002, and stores 7 in 8004.
    let handler = [0x5278, 0x8000, 0x3038, 0x8000, 0xEC48, 0x31C0, 0x8002, 0x31FC, 7, 0x8004, RTE];
    let inspector = after(700, inspect(program(&[0x60FE], &handler, &[]), start(&[])));
    let place = |at| inspector.expressions().place_of(&format!("*(u16*)0xFF{at}")).unwrap();
    let changes = inspector.why().last_changes(&[8000, 8002, 8004, 8006].map(place)).unwrap();
    let [Change::Made(count), Change::Made(slow), Change::NotSince(given_up), Change::NotSince(0)] =
        &changes[..]
    else {
        panic!("{changes:?}");
    };
    let frames_since_step = number(&inspector, "*(u16*)0xFF8000 % 64") as u64;
    assert_eq!((count.frame, count.pc.get() as usize), (699, HANDLER));
    assert_eq!((slow.frame, slow.pc.get() as usize), (699 - frames_since_step, HANDLER + 10));
    assert!((2..=100).contains(given_up), "600 frames are searched, and not {given_up}..700");
}
