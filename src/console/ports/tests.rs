//! Expected values are from Charles MacDonald's "Sega Genesis hardware notes" and "Sega Genesis I/O
//! Chip and Peripherals", and from the way in which SGDK's `joy.c` reads each device.

use super::*;

const DATA: u32 = 0xA1_0003;
const CONTROL: u32 = 0xA1_0009;
const MILLISECOND: u64 = 53_693;

fn controls(hands: &[&str]) -> Controls {
    let mut controls = Controls::default();
    for (player, hand) in hands.iter().map(|text| Hand::of_player(text).unwrap()) {
        controls.0[player] = hand;
    }
    controls
}

fn model_with(names: [&str; 2]) -> Model {
    Model::new(Region::Us).with_devices(names.map(|name| name.parse().ok())).unwrap()
}

/// With these hands at power-on.
fn plugged(names: [&str; 2], hands: &[&str]) -> Ports {
    let mut ports = Ports::new(model_with(names));
    ports.set_controls(controls(hands), model_with(names), true);
    ports
}

/// The nibbles of a handshake on a port, as hex digits. TL must have followed TR for each.
fn report(ports: &mut Ports, port: u32, length: u64) -> String {
    ports.write(MasterClock(0), DATA + 2 * port, 0x60);
    ports.write(MasterClock(0), CONTROL + 2 * port, 0x60);
    let nibble = |step: u64| {
        let written = if step == 0 { 0x60 } else { [0, 0x20][step as usize % 2] };
        ports.write(MasterClock(1000 * step), DATA + 2 * port, written);
        let read = ports.read(MasterClock(1000 * step + 999), DATA + 2 * port);
        assert_eq!(read & 0x10, written >> 1 & 0x10);
        format!("{:X}", read & 0xF)
    };
    (0..length).map(nibble).collect()
}

fn holding(kind: PadKind, buttons: &str) -> Ports {
    let model = Model { pad: kind, ..Model::new(Region::Us) };
    let mut ports = Ports::new(model);
    ports.set_controls(controls(&[buttons]), model, false);
    ports.write(MasterClock(0), DATA, TH);
    ports.write(MasterClock(0), CONTROL, TH);
    ports
}

/// Sets TH high and low in turn, and reads after each.
fn scan<const N: usize>(ports: &mut Ports, start: u64) -> [u8; N] {
    std::array::from_fn(|step| {
        let now = MasterClock(start + 200 * step as u64);
        ports.write(now, DATA, [TH, 0][step % 2]);
        ports.read(now + 56, DATA)
    })
}

#[test]
fn the_version_register_names_the_console() {
    for (region, tmss, version) in
        [(Region::Us, false, 0xA0), (Region::Jp, false, 0x20), (Region::Eu, true, 0xE1)]
    {
        let ports = Ports::new(Model { tmss, ..Model::new(region) });
        assert_eq!(ports.read(MasterClock(0), 0xA1_0001), version);
    }
}

#[test]
fn registers_power_on_and_keep_only_their_writable_bits() {
    let mut ports = Ports::new(Model::new(Region::Us));
    let addresses = || (0xA1_0001..0xA1_0020).step_by(2);
    let all = |ports: &Ports| addresses().map(|at| ports.read(MasterClock(0), at)).collect();
    let fresh: Vec<u8> = all(&ports);
    assert_eq!(fresh, [0xA0, 0x7F, 0x7F, 0x7F, 0, 0, 0, 0xFF, 0, 0, 0xFF, 0, 0, 0xFB, 0, 0]);
    addresses().for_each(|at| ports.write(MasterClock(0), at, 0x8F));
    let written: Vec<u8> = all(&ports);
    assert_eq!(written[..7], [0xA0, 0xFF, 0xFF, 0xFF, 0x8F, 0x8F, 0x8F]);
    assert_eq!(written[7..], [0x8F, 0, 0x88].repeat(3));
}

#[test]
fn a_three_button_pad_never_shows_more() {
    let mut ports = holding(PadKind::ThreeButton, "up+right+a+c+x");
    assert_eq!(scan::<8>(&mut ports, 0).to_vec(), [0x56, 0x22].repeat(4));
    assert_eq!(ports.read(MasterClock(0), DATA + 2), 0x7F);
}

#[test]
fn a_six_button_pad_counts_rising_edges() {
    let mut ports = holding(PadKind::SixButton, "up+start+b+x+mode");
    let expected = [0x6E, 0x12, 0x6E, 0x12, 0x6E, 0x10, 0x63, 0x1F, 0x6E, 0x12];
    assert_eq!(scan(&mut ports, 0), expected);
}

#[test]
fn a_six_button_pad_forgets_after_a_millisecond_and_a_half() {
    let mut ports = holding(PadKind::SixButton, "z");
    let first = scan::<7>(&mut ports, 0);
    assert_eq!(ports.read(MasterClock(MILLISECOND * 14 / 10), DATA), 0x7E);
    assert_eq!(ports.read(MasterClock(MILLISECOND * 16 / 10), DATA), 0x7F);
    assert_eq!(scan(&mut ports, 2 * MILLISECOND), first);
}

#[test]
fn a_released_select_line_rises_late() {
    let mut ports = holding(PadKind::ThreeButton, "a");
    ports.write(MasterClock(0), DATA, 0);
    ports.write(MasterClock(1000), CONTROL, 0);
    assert_eq!(ports.read(MasterClock(1000 + 8 * 7), DATA) & 0x3F, 0x23);
    assert_eq!(ports.read(MasterClock(1000 + 40 * 7), DATA), 0x7F);
}

#[test]
fn buttons_go_to_text_and_back() {
    for (name, button) in Buttons::NAMED {
        assert_eq!((name.parse(), button.to_string()), (Ok(button), name.to_owned()));
    }
    assert_eq!(" Start + UP".parse::<Buttons>().unwrap().to_string(), "up+start");
    assert_eq!(Buttons::NONE.to_string().parse(), Ok(Buttons::NONE));
    assert!("jump".parse::<Buttons>().unwrap_err().to_string().contains("\"jump\""));
}

#[test]
fn each_device_has_its_id() {
    let ids = [
        ("pad3", 0xD),
        ("pad6", 0xD),
        ("team-player", 7),
        ("mouse", 3),
        ("menacer", 0),
        ("justifier", 1),
        ("none", 0xF),
    ];
    for (name, id) in ids {
        let mut ports = plugged([name, "none"], &[]);
        ports.write(MasterClock(0), DATA, TH);
        ports.write(MasterClock(0), CONTROL, TH);
        let [high, low] =
            scan(&mut ports, 0).map(|it| u8::from(it & 12 != 0) << 1 | u8::from(it & 3 != 0));
        assert_eq!(high << 2 | low, id, "{name}");
    }
}

#[test]
fn mode_at_power_on_leaves_a_pad_three_buttons() {
    let mut ports = plugged(["pad6", "pad6"], &["mode"]);
    ports.set_controls(controls(&["x"]), Model::new(Region::Us), false);
    ports.write(MasterClock(0), DATA, TH);
    ports.write(MasterClock(0), CONTROL, TH);
    assert_eq!(scan::<8>(&mut ports, 0).to_vec(), [0x7F, 0x33].repeat(4));
}

#[test]
fn two_team_players_report_eight_pads() {
    let mut ports = plugged(["team-player"; 2], &["up", "p2:mode+a", "p4:z", "p5:start", "p8:x"]);
    assert_eq!(
        report(&mut ports, 0, 20),
        ["3F00", "1011", "EFF", "FB", "FFF", "FFE", "F"].concat()
    );
    assert_eq!(report(&mut ports, 1, 20), ["3F00", "1111", "F7F", "FFF", "FFF", "FFB"].concat());
}

#[test]
fn the_four_way_play_shows_the_pad_that_port_2_chooses() {
    let mut ports = plugged(["", "ea-4way"], &["up", "p2:b", "p3:start", "p4:z"]);
    for (address, value) in [(DATA, TH), (CONTROL, TH), (DATA + 2, 0x7C), (CONTROL + 2, 0x7F)] {
        ports.write(MasterClock(0), address, value);
    }
    assert_eq!(ports.read(MasterClock(0), DATA) & 3, 0);
    let read = [0x0C, 0x1C, 0x2C, 0x3C].map(|choice| {
        ports.write(MasterClock(0), DATA + 2, choice);
        let [high, low, .., extra] = scan::<7>(&mut ports, 0);
        [high, low, extra]
    });
    assert_eq!(
        read,
        [[0x7E, 0x32, 0x7F], [0x6F, 0x33, 0x6F], [0x7F, 0x13, 0x7F], [0x7F, 0x33, 0x7E]]
    );
}

#[test]
fn the_mouse_reports_signs_overflow_and_buttons() {
    for (hand, expected) in [
        ("a+move=18,-52", "0BFF011234"),
        ("c+start+move=-1,2", "0BFF3AFFFE"),
        ("b+move=300,0", "0BFF44FF00"),
        ("move=0,32767", "0BFFA00001"),
    ] {
        assert_eq!(report(&mut plugged(["mouse", ""], &[hand]), 0, 10), expected, "{hand}");
    }
}

#[test]
fn the_mouse_reports_each_movement_once_and_takes_time_to_answer() {
    let mut ports = plugged(["mouse", ""], &["move=5,0"]);
    ports.finish_frame();
    assert_eq!(report(&mut ports, 0, 10), "0BFF000A00");
    assert_eq!(report(&mut ports, 0, 10), "0BFF000000");
    ports.finish_frame();
    assert_eq!(report(&mut ports, 0, 10), "0BFF000500");
    ports.write(MasterClock(20_000), DATA, 0);
    assert_eq!(ports.read(MasterClock(20_100), DATA) & 0x10, 0x10);
}

#[test]
fn the_guns_show_their_buttons() {
    let mut ports = plugged(["menacer", "justifier"], &["a+start", "p2:a", "p3:start"]);
    assert_eq!(ports.read(MasterClock(0), DATA), 0x4A);
    ports.write(MasterClock(0), CONTROL + 2, 0x30);
    let read = [0, 0x20].map(|gun| {
        ports.write(MasterClock(0), DATA + 2, gun);
        ports.read(MasterClock(0), DATA + 2) & 0x4F
    });
    assert_eq!(read, [0x42, 0x41]);
}

#[test]
fn a_console_has_one_form_however_it_is_asked_for() {
    let usual = Model::new(Region::Us);
    assert_eq!(model_with(["pad6", ""]), usual);
    assert_eq!(model_with(["pad3"; 2]), Model { pad: PadKind::ThreeButton, ..usual });
    assert_eq!(model_with(["ea-4way", ""]), model_with(["", "EA-4Way"]));
    let unplugged = model_with(["ea-4way", ""]).with_devices([None, Some(DeviceKind::Mouse)]);
    assert_eq!(unplugged, Ok(model_with(["", "mouse"])));
}

#[test]
fn hands_go_to_text_and_back() {
    for text in ["none", "p2:a+aim=160,112", "p8:move=-4,2", "p3:up+start", "aim=off"] {
        let (player, hand) = Hand::of_player(text).unwrap();
        assert_eq!(hand.text_for(player), text);
    }
    assert_eq!(Hand::of_player(" P2 : AIM = 1 , 2 + A "), Hand::of_player("p2:a+aim=1,2"));
    for bad in ["p9:a", "p0:a", "aim", "aim=1", "move=1.5,2", "move=1,2+aim=3,4", "aim=99999,0"] {
        assert!(Hand::of_player(bad).is_err(), "{bad}");
    }
}
