//! Copies of large memories that share whatever they have in common, for keeping thousands of
//! snapshots. A ledger knows at every moment how much they take together.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Smaller pages would share more, and their list would take what that saves.
const PAGE_BYTES: usize = 1024;
/// An allocation's header, and the two counts of an `Arc`.
const ALLOCATION_OVERHEAD: usize = 32;

/// Its clones keep one account.
#[derive(Clone, Default)]
pub(crate) struct Ledger(Arc<AtomicUsize>);

/// An allocation that is on a ledger until this is dropped.
pub(crate) struct Charge {
    ledger: Ledger,
    bytes: usize,
}

impl Ledger {
    pub fn bytes(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    pub fn charge(&self, bytes: usize) -> Charge {
        let bytes = bytes + ALLOCATION_OVERHEAD;
        self.0.fetch_add(bytes, Ordering::Relaxed);
        Charge { ledger: self.clone(), bytes }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.ledger.0.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

struct Page {
    bytes: [u8; PAGE_BYTES],
    _charge: Charge,
}

pub(crate) struct Pages {
    pages: Box<[Arc<Page>]>,
    length: usize,
    _charge: Charge,
}

impl Pages {
    /// A page that is the same in `older` is shared with it.
    pub fn of(bytes: &[u8], older: Option<&Self>, ledger: &Ledger) -> Self {
        let page_of = |(number, part): (usize, &[u8])| {
            let old = older.and_then(|older| older.pages.get(number));
            old.filter(|old| old.bytes[..part.len()] == *part).cloned().unwrap_or_else(|| {
                let mut bytes = [0; PAGE_BYTES];
                bytes[..part.len()].copy_from_slice(part);
                Arc::new(Page { bytes, _charge: ledger.charge(size_of::<Page>()) })
            })
        };
        let pages: Box<[_]> = bytes.chunks(PAGE_BYTES).enumerate().map(page_of).collect();
        Self { _charge: ledger.charge(size_of_val(&*pages)), pages, length: bytes.len() }
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub fn byte(&self, offset: usize) -> u8 {
        self.pages[offset / PAGE_BYTES].bytes[offset % PAGE_BYTES]
    }

    pub fn copy_to(&self, bytes: &mut [u8]) {
        for (part, page) in bytes.chunks_mut(PAGE_BYTES).zip(&self.pages) {
            part.copy_from_slice(&page.bytes[..part.len()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_costs_only_its_changed_pages_and_is_whole_without_the_original() {
        let ledger = Ledger::default();
        let mut bytes: Vec<u8> = (0..20 * PAGE_BYTES + 7).map(|at| (at % 251) as u8).collect();
        let first = Pages::of(&bytes, None, &ledger);
        let alone = ledger.bytes();
        assert!(alone > bytes.len());
        bytes[5 * PAGE_BYTES] ^= 1;
        let second = Pages::of(&bytes, Some(&first), &ledger);
        assert!((PAGE_BYTES..2 * PAGE_BYTES).contains(&(ledger.bytes() - alone)));
        drop(first);
        assert_eq!(ledger.bytes(), alone);
        let mut copy = vec![0; second.length()];
        second.copy_to(&mut copy);
        assert_eq!(copy, bytes);
        drop(second);
        assert_eq!(ledger.bytes(), 0);
    }
}
