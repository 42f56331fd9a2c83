//! What is amiss in expressions that compile all the same.

use indexmap::IndexMap;
use std::sync::{Arc, Mutex};

/// Each is given once, however often its expression is compiled. The flag is set until then.
#[derive(Clone, Debug, Default)]
pub(crate) struct Warnings(Arc<Mutex<IndexMap<String, bool>>>);

impl Warnings {
    pub(super) fn add(&self, warning: String) {
        if let Ok(mut warnings) = self.0.lock() {
            warnings.entry(warning).or_insert(true);
        }
    }

    pub(crate) fn take(&self) -> Vec<String> {
        let Ok(mut warnings) = self.0.lock() else { return Vec::new() };
        let new = warnings.iter_mut().filter(|(_, is_new)| **is_new);
        new.map(|(warning, is_new)| {
            *is_new = false;
            warning.clone()
        })
        .collect()
    }
}
