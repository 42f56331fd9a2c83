//! What a ROM cannot check on itself: crashes, the reset button, and where frames end.

use megascope::internals::{Console, Crash, Model, Region, Rom};

use crate::program::*;

fn locked_up_at(console: &Console) -> Option<u32> {
    match console.crash() {
        Some(Crash::LockUp(address)) => Some(address.get()),
        _ => None,
    }
}

fn tolerant() -> Model {
    Model { tolerant: true, ..Model::new(Region::Us) }
}

#[test]
fn an_address_that_nothing_answers_locks_the_console_unless_it_is_tolerant() {
    for address in [0x80_0000, 0x9F_FFFE, 0xA1_8000, 0xB0_0000, 0xC0_0010, 0xC0_0020, 0xC1_0000] {
        let mut program = Program::default();
        program.copy_word(address, RAM + 2).write_word(RAM, 7).hang();
        let locked = program.run(3);
        assert_eq!((locked_up_at(&locked), ram_word(&locked, RAM)), (Some(address), 0));
        let running = program.run_on(tolerant(), 3);
        assert_eq!((running.crash(), ram_word(&running, RAM)), (None, 7));
    }
}

#[test]
fn reading_the_data_port_after_a_write_command_locks_the_console() {
    let console = Program::with_display().command(1, 0).copy_word(VDP_DATA, RAM).hang().run(1);
    assert_eq!(locked_up_at(&console), Some(VDP_DATA));
}

#[test]
fn the_expansion_area_is_open_bus() {
    let console =
        Program::default().words(&[0x3039]).long(0x40_0000).words(&[0x31C0, 0x8000]).hang().run(1);
    assert_eq!((console.crash(), ram_word(&console, 0x8000)), (None, 0x31C0));
}

#[test]
fn an_odd_word_access_faults_unless_the_console_is_tolerant() {
    let mut program = Program::default();
    program.write_word(RAM + 1, 0x1234).hang();
    assert!(took_exception(&program.run(1)));
    let console = program.run_on(tolerant(), 1);
    assert_eq!((took_exception(&console), ram_word(&console, RAM)), (false, 0x1234));
}

#[test]
fn an_exception_with_an_odd_stack_halts_the_68000() {
    let console = Program::default().words(&[0x538F, 0x4AFC]).run(2);
    assert_eq!(console.crash(), Some(Crash::DoubleFault));
}

#[test]
fn a_trace_follows_the_instruction_after_the_one_that_turns_it_on() {
    let console =
        Program::default().words(&[0x46FC, 0xA700]).write_word(RAM, 1).write_word(RAM, 2).run(1);
    assert_eq!((took_exception(&console), ram_word(&console, RAM)), (true, 1));
}

#[test]
fn running_past_the_end_of_a_small_rom_ends_frames_as_usual() {
    assert_eq!(Program::default().nops(3).run(30).frame(), 30);
    let mut console = Console::new(Rom::new(vec![0; 2]), Model::new(Region::Us));
    console.run_frame();
    assert_eq!(console.frame(), 1);
}

#[test]
fn a_later_console_locks_the_vdp_until_it_is_told_sega() {
    let later = Model { tmss: true, ..Model::new(Region::Us) };
    assert_eq!(locked_up_at(&Program::with_display().hang().run_on(later, 1)), Some(VDP_CONTROL));
    let mut polite = Program::default();
    polite.write_word(0xA1_4000, 0x5345).write_word(0xA1_4002, 0x4741).register(1, 0x44);
    let console = polite.copy_word(0xA1_0000, RAM).hang().run_on(later, 1);
    assert_eq!((console.crash(), ram_word(&console, RAM) & 15), (None, 1));
}

#[test]
fn the_reset_button_keeps_ram_and_the_pad_control_registers() {
    let mut program = Program::default();
    program.copy_word(0xA1_0008, RAM).words(&[0x5279]).long(RAM + 2).write_byte(0xA1_0009, 0x40);
    let mut console = program.copy_word(0x80_0000, RAM + 4).run(2);
    assert_eq!([RAM, RAM + 2].map(|address| ram_word(&console, address)), [0, 1]);
    console.press_reset();
    console.run_frame();
    assert_eq!([RAM, RAM + 2].map(|address| ram_word(&console, address)), [0x4040, 2]);
}

#[test]
fn a_ram_seed_gives_the_same_noise_each_time() {
    let ram = |ram_seed| {
        Program::default()
            .hang()
            .run_on(Model { ram_seed, ..Model::new(Region::Us) }, 1)
            .work_ram()
            .to_vec()
    };
    assert!(ram(None).iter().all(|&byte| byte == 0));
    // SplitMix64's published first value for this seed.
    assert_eq!(ram(Some(0))[..8], 0xE220_A839_7B1D_CDAF_u64.to_be_bytes());
    assert_ne!(ram(Some(1)), ram(Some(2)));
}

fn lines_of_next_frame(console: &mut Console) -> u64 {
    let start = console.now();
    console.run_frame();
    (console.now() - start + 1710) / 3420
}

#[test]
fn a_frame_ends_as_the_first_blanked_line_begins() {
    for (region, mode, end, lines) in [
        (Region::Us, 0x44, 224, 262),
        (Region::Us, 0x04, 224, 262),
        (Region::Eu, 0x44, 224, 313),
        (Region::Eu, 0x4C, 240, 313),
    ] {
        let mut console = Program::default().register(1, mode).hang().run_on(Model::new(region), 2);
        assert_eq!((console.scanline(), lines_of_next_frame(&mut console)), (end, lines));
        assert!(console.now().0 % 3420 < 10 * 7 + 14);
    }
}

#[test]
fn frames_go_on_ending_when_blanking_is_skipped_or_dma_never_rests() {
    let mut skipping = Program::with_display();
    let again = skipping.here();
    skipping.wait_for_line(100).register(1, 0x4C).wait_for_line(230).register(1, 0x44).jump(again);
    let mut busy = Program::with_display();
    let again = busy.here();
    busy.command(0x21, 0).jump(again);
    for program in [skipping, busy] {
        assert_eq!(lines_of_next_frame(&mut program.run(3)), 262);
    }
}
