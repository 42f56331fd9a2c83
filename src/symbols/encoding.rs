//! How scalars are stored: their bits, their sign and what they stand for.

use super::machine::Location;
use super::memory::Memory;
use super::types::{Bits, Kind, TypeId, Types};
use super::value::{Fault, Scalar};

/// How a scalar is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Encoding {
    pub(crate) bits: Bits,
    pub(crate) signed: bool,
    pub(crate) meaning: Meaning,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    Integer,
    Fixed(u8),
    Float,
    Pointer,
}

/// What a fixed-point number's bits stand for.
#[inline(always)]
pub(crate) fn fraction(bits: i64, fraction_bits: u8) -> f64 {
    bits as f64 / power_of_two(fraction_bits)
}

/// Unlike `powi`, it takes no call.
#[inline(always)]
fn power_of_two(exponent: u8) -> f64 {
    f64::from_bits(1f64.to_bits() + (u64::from(exponent) << (f64::MANTISSA_DIGITS - 1)))
}

impl Encoding {
    /// `None` for a type that is not a scalar.
    #[inline(always)]
    pub(crate) fn of(types: &Types, type_id: TypeId, bits: Option<Bits>) -> Option<Self> {
        let size = types.size(type_id);
        let meaning = match *types.kind(type_id) {
            Kind::Integer { .. } | Kind::Character | Kind::Enum { .. } => Meaning::Integer,
            Kind::Fixed { fraction_bits, .. } => Meaning::Fixed(fraction_bits),
            Kind::Float => Meaning::Float,
            Kind::Pointer => Meaning::Pointer,
            _ => return None,
        };
        let bits = bits.unwrap_or(Bits { shift: 0, width: size.clamp(1, 8) as u8 * 8 });
        Some(Self { bits, signed: types.is_signed(type_id), meaning })
    }

    /// The bytes that hold the value, as one number.
    #[inline(always)]
    pub(crate) fn container(self, memory: &Memory, at: Location) -> Result<u64, Fault> {
        memory.big_endian(at, self.bits.bytes()).ok_or(Fault::NoMemory(at))
    }

    #[inline(always)]
    pub(crate) fn load(self, memory: &Memory, at: Location) -> Result<Scalar, Fault> {
        Ok(self.decode(self.container(memory, at)? >> self.bits.shift))
    }

    /// The value that the low bits of `raw` stand for.
    #[inline(always)]
    pub(crate) fn decode(self, raw: u64) -> Scalar {
        let unused = 64 - self.bits.width;
        let value = if self.signed {
            (raw << unused) as i64 >> unused
        } else {
            (raw << unused >> unused) as i64
        };
        match self.meaning {
            Meaning::Integer => Scalar::Integer(value),
            Meaning::Pointer => Scalar::Integer(value & 0xFF_FFFF),
            Meaning::Fixed(fraction_bits) => Scalar::Real(fraction(value, fraction_bits)),
            Meaning::Float if self.bits.width == 32 => {
                Scalar::Real(f32::from_bits(raw as u32).into())
            }
            Meaning::Float => Scalar::Real(f64::from_bits(raw)),
        }
    }

    /// The bits for a value, before they are cut to the width.
    pub(crate) fn encode(self, value: &Scalar) -> i64 {
        match self.meaning {
            Meaning::Integer | Meaning::Pointer => value.integer(),
            Meaning::Fixed(fraction_bits) => {
                (value.real() * power_of_two(fraction_bits)).round() as i64
            }
            Meaning::Float if self.bits.width == 32 => (value.real() as f32).to_bits().into(),
            Meaning::Float => value.real().to_bits() as i64,
        }
    }
}

/// How to cut an integer, a pointer or a fixed-point number's bits out of the eight bytes from its
/// first on, with two shifts.
#[derive(Clone, Copy)]
pub(crate) struct Extraction {
    bytes: u8,
    bits_above: u8,
    /// All that are not its own.
    spare_bits: u8,
    signed: bool,
}

impl Extraction {
    pub(crate) fn of(encoding: Encoding) -> Option<Self> {
        const ADDRESS_BITS: u8 = 24;
        let Bits { shift, width } = encoding.bits;
        let bytes = u8::try_from(encoding.bits.bytes()).ok().filter(|it| (1..=8).contains(it))?;
        let (width, signed) = match encoding.meaning {
            Meaning::Integer | Meaning::Fixed(_) => (width, encoding.signed),
            Meaning::Pointer if width >= ADDRESS_BITS => (ADDRESS_BITS, false),
            Meaning::Pointer | Meaning::Float => return None,
        };
        Some(Self { bytes, bits_above: 8 * bytes - shift - width, spare_bits: 64 - width, signed })
    }

    #[inline(always)]
    pub(crate) fn load(self, memory: &Memory, at: Location) -> Option<i64> {
        self.load_from(memory.bytes_from(at), memory, at)
    }

    /// `plain` is what is at hand of memory from `at` on.
    #[inline(always)]
    pub(crate) fn load_from(self, plain: &[u8], memory: &Memory, at: Location) -> Option<i64> {
        let topmost = memory.topmost(plain, at, self.bytes.into())? << self.bits_above;
        Some(match self.signed {
            true => topmost as i64 >> self.spare_bits,
            false => (topmost >> self.spare_bits) as i64,
        })
    }
}
