//! What the tests of one run expect of each reference. Blessing must leave every earlier
//! expectation true, or two tests would pass on a file that only one of them can match.

use crate::files::Image;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Left, top, width and height.
pub(super) type Area = [usize; 4];

/// One expectation that a reference has met.
pub(super) struct Claim {
    pub test: PathBuf,
    /// For a part of a picture, that part and its pixels. Otherwise it is about the whole file.
    pub part: Option<(Area, Image)>,
}

/// By the reference's canonical path.
#[derive(Default)]
pub(super) struct Claims(HashMap<PathBuf, Vec<Claim>>);

impl Claims {
    pub fn add(&mut self, reference: &Path, claim: Claim) {
        if let Ok(path) = reference.canonicalize() {
            self.0.entry(path).or_default().push(claim);
        }
    }

    /// A test that would fail if the reference became this picture, or another sound.
    pub fn objector(&self, reference: &Path, picture: Option<&Image>) -> Option<&Path> {
        let still_holds = |claim: &&Claim| {
            claim.part.as_ref().zip(picture).is_some_and(|((area, pixels), picture)| {
                picture.cropped(*area).is_some_and(|new| new.difference(pixels).is_none())
            })
        };
        let claims = self.0.get(&reference.canonicalize().ok()?)?;
        claims.iter().find(|claim| !still_holds(claim)).map(|claim| &*claim.test)
    }
}
