//! The core's options, which are read as a game starts.

use megascope::Options;
use std::ffi::CStr;

const REGION: &CStr = c"megascope_region";
const TOLERANT: &CStr = c"megascope_tolerant";
const TMSS: &CStr = c"megascope_tmss";

/// Each key with its title and its values, of which the first is the default.
pub const SETTINGS: [(&CStr, &CStr); 3] = [
    (REGION, c"Region (restart); auto|us|jp|eu"),
    (TOLERANT, c"Run on through address errors and lock-ups (restart); disabled|enabled"),
    (TMSS, c"A later console, with TMSS (restart); disabled|enabled"),
];

pub fn options_from(value_of: impl Fn(&CStr) -> Option<String>) -> Options {
    let is_on = |key| value_of(key).is_some_and(|value| value == "enabled");
    let mut options = Options::default();
    options.region = value_of(REGION).and_then(|name| name.parse().ok());
    options.tolerant = is_on(TOLERANT);
    options.tmss = is_on(TMSS);
    // The frontend applies patches itself.
    options.no_patch = true;
    options
}
