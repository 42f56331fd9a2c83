//! The way from TH to the external interrupt and the HV counter's latch.

use crate::program::*;
use crate::shortcuts::{EACH_OFF, assert_same};
use megascope::internals::{Console, Controls, DeviceKind, Model, Region, Space};

const DATA_2: u32 = 0xA1_0005;
const CONTROL_2: u32 = 0xA1_000B;
const COUNTER: u32 = 0xC0_0008;
const INTERRUPTS_TAKEN: u32 = 0xFF_FFFE;

fn with_gun(gun: DeviceKind) -> Model {
    Model::new(Region::Us).with_devices([None, Some(gun)]).unwrap()
}

/// With the latch and the interrupt on, and the mask at 1.
fn listening(data: u8, control: u8) -> Program {
    let mut program = Program::with_display();
    program.register(0, 0x06).register(11, 0x08);
    program.write_byte(DATA_2, data).write_byte(CONTROL_2, control).words(&[0x46FC, 0x2100]);
    program
}

/// The interrupts in three frames, and the counter after them. The hands are from player 2 on.
fn outcome(program: &mut Program, gun: DeviceKind, hands: &[&str]) -> (u16, [u8; 2]) {
    let mut console = program.hang().run_on(with_gun(gun), 1);
    let before = ram_word(&console, INTERRUPTS_TAKEN);
    let mut controls = Controls::default();
    controls.0[1..].iter_mut().zip(hands).for_each(|(hand, text)| *hand = text.parse().unwrap());
    console.set_controls(controls);
    (0..3).for_each(|_| console.run_frame());
    (ram_word(&console, INTERRUPTS_TAKEN) - before, counter(&console))
}

fn counter(console: &Console) -> [u8; 2] {
    [COUNTER, COUNTER + 1].map(|address| console.peek(Space::Bus, address).unwrap())
}

/// The H counter steps every two pixels, and is 12 at the picture's first.
#[test]
fn a_gun_interrupts_once_a_frame_and_latches_where_it_points() {
    let justifier = |data, hands| outcome(&mut listening(data, 0xB0), DeviceKind::Justifier, hands);
    assert_eq!(justifier(0x00, &["aim=100,50", "aim=0,200"]), (3, [50, 62]));
    assert_eq!(justifier(0x20, &["aim=100,50", "aim=0,200"]), (3, [200, 12]));
    assert_eq!(justifier(0x00, &[]), (3, [112, 92]));
    assert_eq!(justifier(0x10, &[]).0, 0);
    for away in [&["aim=off"], &["aim=320,10"], &["aim=-1,10"], &["aim=10,224"]] {
        assert_eq!(justifier(0x00, away).0, 0);
    }
    assert_eq!(outcome(&mut listening(0, 0xB0), DeviceKind::Menacer, &["aim=0,9"]), (3, [9, 82]));
}

#[test]
fn the_port_and_the_vdp_must_both_let_the_light_through() {
    let seen = |program: &mut Program| outcome(program, DeviceKind::Justifier, &["aim=100,50"]);
    let (interrupts, [line, _]) = seen(&mut listening(0, 0x30));
    assert_eq!((interrupts, line), (0, 0));
    assert_eq!(seen(listening(0, 0xB0).register(11, 0)), (0, [50, 62]));
    let (interrupts, [line, _]) = seen(listening(0, 0xB0).register(0, 0x04));
    assert_eq!((interrupts, line), (3, 224));
}

#[test]
fn mode_4_shows_the_latched_h_count_beside_the_running_line() {
    let mut program = listening(0, 0xB0);
    program.register(12, 0).register(1, 0x40);
    assert_eq!(outcome(&mut program, DeviceKind::Justifier, &["aim=100,50"]).1, [192, 62]);
}

#[test]
fn the_game_can_lower_th_itself() {
    let mut program = listening(0x40, 0xC0);
    program.register(0, 0x04).wait_for_line(40).register(0, 0x06).repeat(60, &[]);
    let console = program.write_byte(DATA_2, 0).hang().run(2);
    assert_eq!((ram_word(&console, INTERRUPTS_TAKEN), counter(&console)[0]), (1, 41));
}

#[test]
fn no_shortcut_passes_over_the_light() {
    // The Z80 keeps a copy of the H count: LD A,(0x7F09); LD (HL),A; INC L; JR back.
    let copying = [0x26, 0x10, 0x3A, 0x09, 0x7F, 0x77, 0x2C, 0x18, 0xF9];
    let mut polling = listening(0, 0xB0);
    let head = polling.run_z80(&copying).here();
    // TST.W of the count of interrupts, until there is one.
    polling.words(&[0x4A78, 0xFFFE, 0x67FA]).copy_word(COUNTER, RAM);
    polling.write_word(INTERRUPTS_TAKEN, 0).jump(head);
    let mut stopping = listening(0, 0xB0);
    let head = stopping.here();
    stopping.words(&[0x4E72, 0x2000]).jump(head);
    for gun in [DeviceKind::Menacer, DeviceKind::Justifier] {
        for (name, program) in [("polling", &polling), ("stopping", &stopping)] {
            assert_same(name, &program.rom(), with_gun(gun), 5, &EACH_OFF);
        }
    }
}
