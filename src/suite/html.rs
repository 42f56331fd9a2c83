//! Results as one HTML page that needs no other file.

use super::markup::{Escaped, Png};
use super::{CaseResult, Status};

use std::io::{self, Write};

const HEAD: &str = r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Megascope tests</title>
<style>
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
details { border-left: 4px solid #2a9d55; margin: .4rem 0; padding: .3rem .8rem; background: #8881 }
.failed { border-color: #d64040 } .invalid { border-color: #d99a1e }
summary { cursor: pointer } small, figcaption { opacity: .7 }
pre { white-space: pre-wrap; overflow-wrap: anywhere }
figure { display: inline-block; margin: .4rem .6rem .4rem 0 }
img { image-rendering: pixelated; min-width: 160px; max-width: 100% }
</style>
"#;

/// What went wrong comes first, and unfolded.
pub(crate) fn write_report(results: &[CaseResult], out: &mut impl Write) -> io::Result<()> {
    let (passed, others): (Vec<_>, Vec<_>) =
        results.iter().partition(|result| result.status == Status::Passed);
    writeln!(out, "{HEAD}<h1>{} of {} tests passed</h1>", passed.len(), results.len())?;
    for result in others.into_iter().chain(passed) {
        let (word, text) = match &result.status {
            Status::Passed => ("passed", result.file.display().to_string()),
            Status::Failed(failures) => ("failed", failures.join("\n\n")),
            Status::Invalid(cause) => ("invalid", cause.clone()),
        };
        let open = if result.status == Status::Passed && result.warnings.is_empty() {
            ""
        } else {
            " open"
        };
        let seconds = result.duration.as_secs_f64();
        writeln!(
            out,
            "<details class=\"{word}\"{open}><summary>{} <small>{word}, {seconds:.2} s</small></summary>",
            Escaped(&result.name)
        )?;
        writeln!(out, "<pre>{}{}</pre>", Escaped(&result.warning_lines()), Escaped(&text))?;
        for (caption, path) in &result.pictures {
            // Another test that shares the reference may have removed it.
            let Ok(bytes) = std::fs::read(path) else { continue };
            let data = Png(&bytes);
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            writeln!(
                out,
                "<figure><img alt=\"{caption}\" src=\"{data}\"><figcaption>{caption}: {}</figcaption></figure>",
                Escaped(&name)
            )?;
        }
        writeln!(out, "</details>")?;
    }
    writeln!(out, "</html>")
}
