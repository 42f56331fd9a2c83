//! Cuts a client's bytes into packets. `gdbstub` ends the session at the first bad one, so they are
//! checked here first.

/// With the framing.
pub(super) const LONGEST_PACKET: usize = 4096;
const INTERRUPT: u8 = 3;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Received {
    /// A whole packet with its framing, or the byte that Ctrl-C sends.
    Valid(Vec<u8>),
    /// The client should send it again.
    Garbled,
    Refused,
}

#[derive(Default)]
pub(super) struct Framer {
    packet: Vec<u8>,
    is_too_long: bool,
    /// Once the body has ended.
    checksum: Option<Vec<u8>>,
}

fn hexadecimal(digits: &[u8]) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

/// Whether it reads more memory than one reply can hold.
fn asks_too_much(body: &[u8]) -> bool {
    let length = body.rsplit(|&byte| byte == b',').next().and_then(hexadecimal);
    body.starts_with(b"m") && length.is_none_or(|length| length > LONGEST_PACKET as u64 / 2)
}

/// Whether it writes memory with other data than it announces, which `gdbstub` would let through.
fn is_bad_write(body: &[u8]) -> bool {
    if !body.starts_with(b"M") {
        return false;
    }
    let fields: Vec<_> = body.splitn(3, |byte| b",:".contains(byte)).collect();
    !matches!(fields[..], [_, length, data]
        if data.len().is_multiple_of(2)
            && hexadecimal(length) == Some(data.len() as u64 / 2)
            && data.iter().all(u8::is_ascii_hexdigit))
}

impl Framer {
    pub fn push(&mut self, byte: u8) -> Option<Received> {
        match (byte, &mut self.checksum) {
            // Within a packet it is always escaped, so one that was cut short is dropped here.
            (b'$', _) => *self = Self { packet: vec![byte], ..Self::default() },
            (INTERRUPT, _) if self.packet.is_empty() => return Some(Received::Valid(vec![byte])),
            _ if self.packet.is_empty() => {}
            (_, Some(digits)) => {
                digits.push(byte);
                return (digits.len() == 2).then(|| std::mem::take(self).finish());
            }
            (b'#', None) => self.checksum = Some(Vec::new()),
            _ if self.packet.len() + "#00".len() >= LONGEST_PACKET => self.is_too_long = true,
            _ => self.packet.push(byte),
        }
        None
    }

    fn finish(self) -> Received {
        let body = &self.packet[1..];
        let digits = self.checksum.unwrap_or_default();
        let sum = body.iter().fold(0u8, |sum, &byte| sum.wrapping_add(byte));
        match hexadecimal(&digits) == Some(sum.into()) {
            _ if self.is_too_long => Received::Refused,
            false => Received::Garbled,
            true if asks_too_much(body) || is_bad_write(body) => Received::Refused,
            true => Received::Valid([&self.packet[..], b"#", &digits].concat()),
        }
    }
}
