//! Input recordings: a session's log as text, with the console that it was made on.

use super::actions::{Action, Entry, Moment, Patch};
use super::registers::AnyRegister;
use crate::console::cartridge::{CheatCode, Rom};
use crate::console::clock::MasterClock;
use crate::console::ports::{Controls, DeviceKind, Hand, MOST_PLAYERS, PadKind};
use crate::console::region::Region;
use crate::console::{Console, Model, Space, Timing};
use crate::files::{PlayedRom, replace_file};
use crate::text_file;
use anyhow::{Result, anyhow};
use std::cell::LazyCell;
use std::fmt;
use std::ops::Range;
use std::path::Path;

const VERSION: u64 = 1;
const LARGEST_FILE: u64 = 64 << 20;
const BATTERY_BYTES_IN_A_LINE: usize = 32;
const REGIONS: [(&str, Region); 3] = [("us", Region::Us), ("jp", Region::Jp), ("eu", Region::Eu)];
const PADS: [(&str, PadKind); 2] = [("3", PadKind::ThreeButton), ("6", PadKind::SixButton)];
const TIMINGS: [(&str, Timing); 2] = [("1", Timing::First), ("2", Timing::Second)];
/// The first release wrote all of these, and no `timing`.
const FIRST_RELEASES_SETTINGS: [&str; 3] = ["region", "pad", "stop"];
/// For what a file's name may hold and a line may not.
const ESCAPES: [(&str, &str); 4] = [("%", "%25"), ("#", "%23"), ("\n", "%0A"), ("\r", "%0D")];
const SPACES: [(&str, Space); 5] = [
    ("bus", Space::Bus),
    ("vram", Space::Vram),
    ("cram", Space::Cram),
    ("vsram", Space::Vsram),
    ("z80", Space::Z80Ram),
];

/// The ROM that a recording or a save state belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RomIdentity {
    pub crc: u32,
    pub title: String,
}

impl From<&Rom> for RomIdentity {
    fn from(rom: &Rom) -> Self {
        Self { crc: rom.crc(), title: rom.header().title().to_owned() }
    }
}

impl fmt::Display for RomIdentity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}, CRC {:08X}", self.title, self.crc)
    }
}

/// The cause and the cure, if what was played with one patch or with none meets a ROM with another.
pub(super) fn patch_mismatch(played: Option<&str>, rom: &Rom) -> Option<String> {
    match (played, rom.patch_name()) {
        (None, None) => None,
        (Some(theirs), None) => Some(format!(
            "was made with the patch {theirs}; name that with --patch, or in a test with `patch`"
        )),
        (None, Some(ours)) => Some(format!(
            "was made without the patch {ours}; open the ROM with --no-patch, or in a test without `patch`"
        )),
        (Some(theirs), Some(ours)) => Some(format!(
            "was made with the patch {theirs}, and {ours} now gives another ROM; use the ROM and the patch that it was made with"
        )),
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Recording {
    /// Without it the recording plays on any ROM, such as the game's next build.
    pub rom: Option<RomIdentity>,
    /// The name of the patch that the ROM had.
    pub patch: Option<String>,
    pub model: Option<Model>,
    /// They start at 0 unless the recording began at a save state that lacks its inputs.
    pub frames: Range<u64>,
    /// What the battery-backed memory held at power-on, unless it was blank.
    pub battery: Option<Vec<u8>>,
    /// In order of time.
    pub entries: Vec<Entry>,
}

/// The builds of a game on which a recording that names its ROM may play.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Builds {
    ThisOne,
    /// Any with the same title, if the recording changes nothing by its address.
    Any,
}

fn holds(entries: &[Entry]) -> impl DoubleEndedIterator<Item = Controls> {
    entries.iter().filter_map(|entry| match entry.action {
        Action::Hold(controls) => Some(controls),
        _ => None,
    })
}

fn last_held(entries: &[Entry]) -> Controls {
    holds(entries).next_back().unwrap_or_default()
}

impl Recording {
    pub fn held_in(&self, frame: u64) -> Controls {
        let so_far = self.entries.partition_point(|entry| entry.moment.frame <= frame);
        if frame < self.frames.end {
            last_held(&self.entries[..so_far])
        } else {
            Controls::default()
        }
    }

    /// Everything but the buttons.
    pub fn edits_in(&self, frame: u64) -> impl Iterator<Item = &Entry> {
        let first = self.entries.partition_point(|entry| entry.moment.frame < frame);
        let in_frame =
            self.entries[first..].iter().take_while(move |entry| entry.moment.frame == frame);
        in_frame.filter(|entry| !matches!(entry.action, Action::Hold(_)))
    }

    /// What to tell the user, if it is to be played on this console.
    pub fn warning_for(&self, model: Model, rom: &Rom) -> Option<String> {
        if self.model.is_some_and(|recorded| recorded != model) {
            return Some(
                "this was recorded on another console, so the game may play differently".into(),
            );
        }
        // A window records every key of the player's, whether or not the pad has such a button.
        let lineup = model.lineup(rom);
        let obstacle = |(player, hand): (usize, Hand)| {
            let pointing = Hand { pointer: hand.pointer, ..Hand::default() };
            (!hand.is_idle()).then(|| lineup.obstacle_to(player, pointing))?
        };
        let cause =
            holds(&self.entries).flat_map(|it| it.0.into_iter().enumerate()).find_map(obstacle)?;
        Some(format!("the game sees only part of this, as {cause}; add a `port1` or `port2` line"))
    }

    /// This recording, with all that `older` has before and after it.
    pub fn spliced_into(self, older: &Self) -> Self {
        let is_outside = |entry: &&Entry| !self.frames.contains(&entry.moment.frame);
        let mut entries = self.entries.clone();
        entries.extend(older.entries.iter().filter(is_outside).cloned());
        entries.sort_by_key(|entry| entry.moment);
        let mut whole = Self {
            rom: self.rom.clone(),
            patch: self.patch.clone(),
            model: self.model,
            frames: self.frames.start.min(older.frames.start)
                ..self.frames.end.max(older.frames.end),
            battery: if self.frames.start == 0 { &self.battery } else { &older.battery }.clone(),
            entries,
        };
        let mut seams = [self.frames.start, self.frames.end, older.frames.end];
        seams.sort_unstable();
        for seam in seams.into_iter().filter(|&seam| seam < whole.frames.end) {
            let held = if self.frames.contains(&seam) { &self } else { older }.held_in(seam);
            if whole.held_in(seam) != held {
                let moment = Moment::start_of(seam);
                let at = whole.entries.partition_point(|entry| entry.moment <= moment);
                whole.entries.insert(at, Entry { moment, action: Action::Hold(held) });
            }
        }
        whole
    }

    /// Drops all that comes after a frame.
    pub fn end_with(&mut self, frame: u64) {
        self.entries.retain(|entry| entry.moment.frame <= frame);
        self.frames.end = frame + 1;
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        replace_file(path, self.to_string().as_bytes()).map_err(|error| {
            anyhow!("{}: cannot write the recording: {error}; name a file in a folder that you can write to", path.display())
        })
    }

    pub fn read(path: &Path, rom: &Rom, builds: Builds) -> Result<Self> {
        let file = path.display();
        let text = text_file::read(path, LARGEST_FILE).map_err(|error| {
            anyhow!("{file}: cannot read this recording: {error}; name a file that --record wrote")
        })?;
        Self::parse(&text, rom, builds).map_err(|(line, cause)| anyhow!("{file}:{line}: {cause}"))
    }

    /// What a file says of its ROM, before there is a ROM to read the rest by.
    pub fn played_rom(path: &Path) -> Option<PlayedRom> {
        let text = text_file::read(path, LARGEST_FILE).ok()?;
        let mut heading = Self::default();
        for line in without_comments(&text) {
            heading.read_identity(line).ok()?;
        }
        Some(PlayedRom { crc: heading.rom.map(|rom| rom.crc), patch: heading.patch })
    }

    /// The error is a line's number, with the cause and the cure.
    pub fn parse(text: &str, rom: &Rom, builds: Builds) -> Result<Self, (usize, String)> {
        let mut lines =
            (1..).zip(without_comments(text)).filter(|(_, line)| !line.trim().is_empty());
        let (number, first) = lines.next().unwrap_or((1, ""));
        check_version(&first.to_lowercase()).map_err(|cause| (number, cause))?;
        let is_end = |line: &str| line.trim().eq_ignore_ascii_case("end");
        let last = lines.clone().last().unwrap_or((number, first));
        if !lines.clone().any(|(_, line)| is_end(line)) {
            let cause = "this recording is cut short: its last line is not `end`; use another copy, or add that line";
            return Err((last.0, cause.into()));
        }
        let keys = lines.clone().filter_map(|(_, line)| line.split_whitespace().next());
        let has = |key: &&str| keys.clone().any(|found| found.eq_ignore_ascii_case(key));
        // A `timing` line goes on to change it.
        let model = Some(Model { timing: Timing::First, ..Model::for_rom(rom) })
            .filter(|_| FIRST_RELEASES_SETTINGS.iter().all(has));
        let mut recording = Self { model, ..Self::default() };
        let mut rom_line = 0;
        let console = LazyCell::new(|| Console::new(rom.clone(), Model::new(Region::Us)));
        for (number, line) in lines.by_ref().take_while(|(_, line)| !is_end(line)) {
            if recording.read_identity(line).map_err(|cause| (number, cause))? {
                rom_line = if rom_line == 0 { number } else { rom_line };
                continue;
            }
            recording.read_line(line, rom).map_err(|cause| (number, cause))?;
            if let Some(Entry { action: Action::Set(patch) | Action::Freeze(patch), .. }) =
                recording.entries.last()
                && !patch.fits(&console)
            {
                return Err((number, "these bytes do not lie in RAM; check the address".into()));
            }
        }
        recording.check_rom(rom, builds).map_err(|cause| (rom_line, cause))?;
        if let Some((number, _)) = lines.next() {
            return Err((number, "this comes after `end`; move it before that line".into()));
        }
        let in_one_form = recording.model.map(|model| model.with_devices(model.ports));
        recording.model = in_one_form.transpose().map_err(|cause| (last.0, cause))?;
        let last_hold =
            recording.entries.iter().rfind(|entry| matches!(entry.action, Action::Hold(_)));
        let needed = last_hold.map_or(0, |entry| entry.moment.frame.saturating_add(1));
        recording.frames.end = recording.frames.end.max(needed);
        Ok(recording)
    }

    pub fn has_edits(&self) -> bool {
        self.entries.iter().any(|entry| entry.action.is_edit())
    }

    pub fn check_rom(&self, rom: &Rom, builds: Builds) -> Result<(), String> {
        let ours = RomIdentity::from(rom);
        let lacks_patch = self.patch.is_some() && rom.patch_name().is_none();
        let of_patch =
            patch_mismatch(self.patch.as_deref(), rom).map(|it| format!("this recording {it}"));
        let recorded = match &self.rom {
            Some(recorded) if recorded.crc == ours.crc => return Ok(()),
            Some(recorded) => recorded,
            None => return of_patch.filter(|_| lacks_patch).map_or(Ok(()), Err),
        };
        let is_same_game =
            ours.title.replace('#', "").split_whitespace().eq(recorded.title.split_whitespace());
        let has_edits = self.has_edits();
        if builds == Builds::Any && is_same_game && !has_edits && !lacks_patch {
            return Ok(());
        }
        Err(of_patch.unwrap_or(format!(
            "this recording is from another ROM ({recorded}; this one is {ours}); open it with that ROM, or delete this line to play it anyway"
        )))
    }

    /// Returns whether the line was one of those that name the ROM.
    fn read_identity(&mut self, line: &str) -> Result<bool, String> {
        let Some((key, rest)) = line.trim().split_once(char::is_whitespace) else {
            return Ok(false);
        };
        if key.eq_ignore_ascii_case("rom") {
            let mut words = rest.split_whitespace();
            let crc = words.next().unwrap_or_default();
            let crc = u32::from_str_radix(crc, 16)
                .map_err(|_| format!("{crc:?} is not a CRC; write 8 hex digits"))?;
            self.rom = Some(RomIdentity { crc, title: words.collect::<Vec<_>>().join(" ") });
        } else if key.eq_ignore_ascii_case("patch") {
            let unescape =
                |name: String, (plain, escape): &(&str, &str)| name.replace(escape, plain);
            self.patch = Some(ESCAPES.iter().rfold(rest.trim().into(), unescape));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn read_line(&mut self, line: &str, rom: &Rom) -> Result<(), String> {
        let lower = line.to_lowercase();
        let words: Vec<_> = lower.split_whitespace().collect();
        let usual = Model::for_rom(rom);
        match words[..] {
            ["region", name] => self.model.get_or_insert(usual).region = named(&REGIONS, name)?,
            ["pad", name] => self.model.get_or_insert(usual).pad = named(&PADS, name)?,
            [port @ ("port1" | "port2"), name] => {
                let model = self.model.get_or_insert(usual);
                model.ports[usize::from(port == "port2")] = Some(name.parse::<DeviceKind>()?);
                usual.with_devices(model.ports)?;
            }
            ["timing", name] => self.model.get_or_insert(usual).timing = named(&TIMINGS, name)?,
            ["tmss"] => self.model.get_or_insert(usual).tmss = true,
            ["tolerant"] => self.model.get_or_insert(usual).tolerant = true,
            ["ram-seed", seed] => self.model.get_or_insert(usual).ram_seed = Some(number(seed)?),
            ["start", frame] => self.frames.start = number(frame)?,
            ["stop", frame] => self.frames.end = number(frame)?,
            ["battery", bytes] => self.battery.get_or_insert_default().extend(from_hex(bytes)?),
            [time, ref action @ ..] if time.starts_with(|first: char| first.is_ascii_digit()) => {
                let (frame, clock) = time.split_once('@').unwrap_or((time, "0"));
                let moment = Moment { frame: number(frame)?, clock: MasterClock(number(clock)?) };
                if self.entries.last().is_some_and(|last| last.moment > moment) {
                    return Err(
                        "this is earlier than the line before; put the lines in order".into()
                    );
                }
                if let ["hold", hands @ ..] = action
                    && !hands.is_empty()
                {
                    return self.read_hold(moment, &hands.join(" "));
                }
                let actions = parse_actions(action, rom)?;
                self.entries.extend(actions.into_iter().map(|action| Entry { moment, action }));
            }
            _ => {
                return Err(format!(
                    "cannot understand {:?}; a line is a setting such as `region us`, or an action such as `60 hold start`",
                    line.trim().chars().take(40).collect::<String>()
                ));
            }
        }
        Ok(())
    }

    /// A line is of the first two players, or of the one that it names. The others go on as they were.
    fn read_hold(&mut self, moment: Moment, hands: &str) -> Result<(), String> {
        let mut controls = last_held(&self.entries);
        let (first, second) = hands.split_once('/').unwrap_or((hands, "none"));
        if second.contains('/') || hands.contains('/') && hands.contains(':') {
            return Err("this form is for players 1 and 2; give each other player a line, such as `60 hold p3:start`".into());
        }
        if hands.contains(':') {
            let (player, hand) = Hand::of_player(hands)?;
            controls.0[player] = hand;
            self.entries
                .pop_if(|last| last.moment == moment && matches!(last.action, Action::Hold(_)));
        } else {
            [controls.0[0], controls.0[1]] = [first.parse()?, second.parse()?];
        }
        self.entries.push(Entry { moment, action: Action::Hold(controls) });
        Ok(())
    }
}

/// What follows the frame in each of the lines that lead from one hold to the next.
fn hold_lines(Controls(before): Controls, Controls(hands): Controls) -> Vec<String> {
    let changed = (2..MOST_PLAYERS).filter(|&player| hands[player] != before[player]);
    let mut lines: Vec<_> = changed.map(|it| format!("hold {}", hands[it].text_for(it))).collect();
    if lines.is_empty() || hands[..2] != before[..2] {
        let second = if hands[1].is_idle() { String::new() } else { format!(" / {}", hands[1]) };
        lines.insert(0, format!("hold {}{second}", hands[0]));
    }
    lines
}

fn without_comments(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.lines().map(|line| line.split('#').next().unwrap_or_default())
}

fn check_version(first_line: &str) -> Result<(), String> {
    match first_line.split_whitespace().collect::<Vec<_>>()[..] {
        ["megascope", "recording", version] if number(version)? > VERSION => Err(format!(
            "this recording is of version {version}, from a newer Megascope (this one reads {VERSION}); update Megascope"
        )),
        ["megascope", "recording", _] => Ok(()),
        _ => Err(format!(
            "this is not a recording, which starts with `megascope recording {VERSION}`; name a file that --record wrote"
        )),
    }
}

/// A line may switch several codes.
fn parse_actions(words: &[&str], rom: &Rom) -> Result<Vec<Action>, String> {
    match *words {
        ["cheat", ref codes @ .., switch @ ("on" | "off")] => {
            let codes = CheatCode::parse_all(&codes.join(" "))?;
            Ok(codes.into_iter().map(|code| Action::Cheat(code, switch == "on")).collect())
        }
        ["set", "rom", offset, bytes] => {
            let (offset, bytes) = (number(offset)?, from_hex(bytes)?);
            match offset.saturating_add(bytes.len() as u64) <= rom.header().size as u64 {
                true => Ok(vec![Action::SetRom(offset as u32, bytes)]),
                false => Err("these bytes do not lie in the ROM; check the offset".into()),
            }
        }
        _ => Ok(vec![parse_action(words)?]),
    }
}

fn parse_action(words: &[&str]) -> Result<Action, String> {
    let patch = |space, address, bytes| -> Result<Patch, String> {
        let address = u32::try_from(number(address)?).map_err(|_| "this address is too large")?;
        Ok(Patch::new(named(&SPACES, space)?, address, from_hex(bytes)?))
    };
    Ok(match *words {
        ["reset"] => Action::Reset,
        ["set", space, address, bytes] => Action::Set(patch(space, address, bytes)?),
        ["freeze", space, address, bytes] => Action::Freeze(patch(space, address, bytes)?),
        ["register", name, value] => Action::SetRegister(
            AnyRegister::named(name).ok_or(format!("{name:?} is not a register; use d0 to a7, sr, pc, usp or ssp"))?,
            u32::try_from(number(value)?).map_err(|_| "a register holds 32 bits")?,
        ),
        ["freeze", space, address, bytes, mask] if mask.len() == bytes.len() => {
            Action::Freeze(Patch { mask: from_hex(mask)?, ..patch(space, address, bytes)? })
        }
        ["thaw", space, address] => Action::Thaw(patch(space, address, "")?),
        ["thaw", space, address, mask] => {
            Action::Thaw(Patch { mask: from_hex(mask)?, ..patch(space, address, "")? })
        }
        _ => return Err("after the frame, write `hold BUTTONS`, `reset`, `set SPACE ADDRESS BYTES`, `register NAME VALUE`, `freeze SPACE ADDRESS BYTES`, `thaw SPACE ADDRESS` or `cheat CODE on`".into()),
    })
}

fn number(text: &str) -> Result<u64, String> {
    let parsed =
        text.strip_prefix("0x").map_or(text.parse(), |digits| u64::from_str_radix(digits, 16));
    parsed.map_err(|_| format!("{text:?} is not a number; write digits, or 0x and hex digits"))
}

fn named<T: Copy>(names: &[(&str, T)], name: &str) -> Result<T, String> {
    names.iter().find(|(known, _)| *known == name).map(|(_, value)| *value).ok_or_else(|| {
        let known: Vec<_> = names.iter().map(|(known, _)| *known).collect();
        format!("{name:?} is unknown here; use one of {}", known.join(", "))
    })
}

fn name_of<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
    names.iter().find(|(_, known)| *known == value).map_or("", |(name, _)| name)
}

fn from_hex(text: &str) -> Result<Vec<u8>, String> {
    let byte = |at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok();
    let bytes: Option<_> = (0..text.len()).step_by(2).map(byte).collect();
    bytes.ok_or_else(|| "these are not bytes; write two hex digits for each".into())
}

fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect()
}

impl fmt::Display for Recording {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "megascope recording {VERSION}")?;
        if let Some(RomIdentity { crc, title }) = &self.rom {
            writeln!(out, "{}", format!("rom {crc:08X} {}", title.replace('#', "")).trim_end())?;
        }
        if let Some(name) = &self.patch {
            let escape = |name: String, (plain, escape): &(&str, &str)| name.replace(plain, escape);
            writeln!(out, "patch {}", ESCAPES.iter().fold(name.clone(), escape))?;
        }
        if let Some(Model { region, pad, ports, tmss, tolerant, ram_seed, timing }) = self.model {
            writeln!(out, "region {}\npad {}", name_of(&REGIONS, region), name_of(&PADS, pad))?;
            writeln!(out, "timing {}", name_of(&TIMINGS, timing))?;
            for (number, device) in (1..).zip(ports) {
                device.map_or(Ok(()), |device| writeln!(out, "port{number} {}", device.name()))?;
            }
            let switches = [tmss.then(|| "tmss".into()), tolerant.then(|| "tolerant".into())];
            for line in switches
                .into_iter()
                .chain([ram_seed.map(|seed| format!("ram-seed {seed}"))])
                .flatten()
            {
                writeln!(out, "{line}")?;
            }
        }
        if self.frames.start > 0 {
            writeln!(out, "start {}", self.frames.start)?;
        }
        writeln!(out, "stop {}", self.frames.end)?;
        for bytes in self.battery.iter().flat_map(|all| all.chunks(BATTERY_BYTES_IN_A_LINE)) {
            writeln!(out, "battery {}", to_hex(bytes))?;
        }
        let mut held = Controls::default();
        for Entry { moment, action } in &self.entries {
            let place =
                |patch: &Patch| format!("{} 0x{:X}", name_of(&SPACES, patch.space), patch.address);
            let action = match action {
                Action::Hold(next) => {
                    hold_lines(std::mem::replace(&mut held, *next), *next).join("\n")
                }
                Action::Reset => "reset".into(),
                Action::SetRom(offset, bytes) => format!("set rom 0x{offset:X} {}", to_hex(bytes)),
                Action::Cheat(code, true) => format!("cheat {code} on"),
                Action::Cheat(code, false) => format!("cheat {code} off"),
                Action::Set(patch) => format!("set {} {}", place(patch), to_hex(&patch.bytes)),
                Action::Freeze(patch) => {
                    format!(
                        "freeze {} {} {}",
                        place(patch),
                        to_hex(&patch.bytes),
                        to_hex(&patch.mask)
                    )
                }
                Action::SetRegister(register, value) => {
                    format!("register {} 0x{value:X}", register.name())
                }
                Action::Thaw(patch) => format!("thaw {} {}", place(patch), to_hex(&patch.mask)),
            };
            for line in action.lines().map(str::trim_end) {
                match moment.is_between_frames() {
                    true => writeln!(out, "{} {line}", moment.frame)?,
                    false => writeln!(out, "{}@{} {line}", moment.frame, moment.clock.0)?,
                }
            }
        }
        writeln!(out, "end")
    }
}
