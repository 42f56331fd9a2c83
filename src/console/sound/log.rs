//! What the chips are told, kept for whoever wants to play it again on other chips.

use super::Sound;
use super::fm::Fm;
use super::psg::Psg;
use crate::console::clock::MasterClock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SoundWrite {
    /// The second bank's registers are numbered from 0x100 on.
    Fm(u16, u8),
    FmReset,
    Psg(u8),
}

/// The Z80 runs behind the 68000, so writes arrive a little out of order. Each chip obeys its own in
/// the order of their arrival, and so only the two chips' writes may pass one another.
#[derive(Default)]
pub(crate) struct WriteLog {
    writes: Vec<(MasterClock, SoundWrite)>,
    latest_fm: MasterClock,
    latest_psg: MasterClock,
}

impl WriteLog {
    #[cold]
    pub(super) fn add(&mut self, now: MasterClock, write: SoundWrite) {
        let latest = match write {
            SoundWrite::Psg(_) => &mut self.latest_psg,
            SoundWrite::Fm(..) | SoundWrite::FmReset => &mut self.latest_fm,
        };
        *latest = now.max(*latest);
        self.writes.push((*latest, write));
    }

    /// In order of time.
    pub fn take_before(&mut self, moment: MasterClock) -> Vec<(MasterClock, SoundWrite)> {
        self.writes.sort_by_key(|&(at, _)| at);
        let count = self.writes.partition_point(|&(at, _)| at < moment);
        self.writes.drain(..count).collect()
    }
}

impl Sound {
    /// The writes that give another pair of chips these ones' registers.
    pub(crate) fn transcript(&self) -> Vec<SoundWrite> {
        let fm = self.fm.transcript().into_iter().map(|(at, value)| SoundWrite::Fm(at, value));
        fm.chain(self.psg.transcript().into_iter().map(SoundWrite::Psg)).collect()
    }

    /// The YM2612's registers as a reset leaves them.
    pub(crate) fn transcript_of_fm_reset() -> Vec<(u16, u8)> {
        Fm::default().transcript()
    }
}

impl Psg {
    /// The selected register comes last, so that it stays selected.
    fn transcript(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for register in (1..=8).map(|step| (self.selected_register + step) % 8) {
            let select = 0x80 | register << 4;
            let channel = usize::from(register >> 1);
            match self.tone_periods.get(channel) {
                _ if register & 1 != 0 => bytes.push(select | self.attenuations[channel]),
                Some(&period) => bytes.extend([select | period as u8 & 0x0F, (period >> 4) as u8]),
                None => bytes.push(select | self.noise_control),
            }
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::region::Region;
    use crate::console::sound::Mixer;

    fn play(writes: &[SoundWrite], mixer: &mut Mixer) -> Sound {
        let mut sound = Sound::default();
        for &write in writes {
            match write {
                SoundWrite::Fm(register, value) => {
                    let port = (register >> 7) as u8 & 2;
                    sound.write_fm(MasterClock(0), port, register as u8, mixer);
                    sound.write_fm(MasterClock(0), port + 1, value, mixer);
                }
                SoundWrite::FmReset => sound.reset_fm(MasterClock(0), mixer),
                SoundWrite::Psg(value) => sound.write_psg(MasterClock(0), value, mixer),
            }
        }
        sound
    }

    #[test]
    fn a_transcript_holds_every_register_as_it_was_written() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut writes = vec![SoundWrite::Fm(0x22, 0x0B), SoundWrite::Fm(0x2A, 0x31)];
        for channel in [0, 1, 2, 0x100, 0x101, 0x102] {
            for register in (0x30..0xA0).step_by(4).chain([0xA4, 0xA0, 0xB0, 0xB4]) {
                writes.push(SoundWrite::Fm(channel + register, rng.u8(..) & 0x37));
            }
        }
        writes.push(SoundWrite::Fm(0x28, 0x55));
        writes.extend([0xE5, 0xD3, 0xA7, 0x21].map(SoundWrite::Psg));
        let transcript = play(&writes, &mut Mixer::new(Region::Us, 48_000)).transcript();
        assert_eq!(writes.iter().find(|write| !transcript.contains(write)), None);
        assert!(transcript.ends_with(&[0xA7, 0x21].map(SoundWrite::Psg)));
    }

    #[test]
    fn a_frequency_is_logged_with_the_high_byte_that_the_shared_latch_gave_it() {
        let mut mixer = Mixer::new(Region::Us, 48_000);
        mixer.log = Some(WriteLog::default());
        play(&[SoundWrite::Fm(0xA4, 0x22), SoundWrite::Fm(0x1A1, 0x69)], &mut mixer);
        let logged = mixer.log.unwrap().take_before(MasterClock::NEVER);
        let expected = [SoundWrite::Fm(0x1A5, 0x22), SoundWrite::Fm(0x1A1, 0x69)];
        assert_eq!(logged, expected.map(|write| (MasterClock(0), write)));
    }

    #[test]
    fn a_late_write_passes_the_other_chips_and_not_its_own() {
        let mut log = WriteLog::default();
        let [first, second, fm] = [SoundWrite::Psg(1), SoundWrite::Psg(2), SoundWrite::FmReset];
        for (at, write) in [(50, first), (30, second), (40, fm)] {
            log.add(MasterClock(at), write);
        }
        assert_eq!(log.take_before(MasterClock(45)), [(MasterClock(40), fm)]);
        let rest = [first, second].map(|write| (MasterClock(50), write));
        assert_eq!(log.take_before(MasterClock::NEVER), rest);
    }
}
