//! A memory chip of fixed size, as plain data.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::{Deref, DerefMut};

/// `N` bytes on the heap. The size is part of the type, so a masked index needs no bounds check.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory<const N: usize>(Box<serde_bytes::ByteArray<N>>);

impl<const N: usize> Default for Memory<N> {
    fn default() -> Self {
        Self(Box::new(serde_bytes::ByteArray::new([0; N])))
    }
}

impl<const N: usize> Deref for Memory<N> {
    type Target = [u8; N];

    #[inline(always)]
    fn deref(&self) -> &[u8; N] {
        &self.0
    }
}

impl<const N: usize> DerefMut for Memory<N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8; N] {
        &mut self.0
    }
}

/// A checksum stands for the contents, so that a failed comparison of two states stays readable.
impl<const N: usize> fmt::Debug for Memory<N> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{N} bytes, CRC {:08X}", crc32fast::hash(&self[..]))
    }
}
