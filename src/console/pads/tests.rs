//! Expected values are from Charles MacDonald's "Sega Genesis hardware notes".

use super::*;

const DATA: u32 = 0xA1_0003;
const CONTROL: u32 = 0xA1_0009;
const MILLISECOND: u64 = 53_693;

fn holding(kind: PadKind, buttons: &str) -> Ports {
    let mut ports = Ports::new(Region::Us, kind, false);
    ports.set_buttons([buttons.parse().unwrap(), Buttons::NONE]);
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
        let ports = Ports::new(region, PadKind::SixButton, tmss);
        assert_eq!(ports.read(MasterClock(0), 0xA1_0001), version);
    }
}

#[test]
fn registers_power_on_and_keep_only_their_writable_bits() {
    let mut ports = Ports::new(Region::Us, PadKind::SixButton, false);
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
