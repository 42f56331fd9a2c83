//! Results as JUnit XML, which CI services show.

use super::markup::Escaped;
use super::{CaseResult, Status};

pub(crate) fn junit(results: &[CaseResult]) -> String {
    let count = |is_kind: fn(&Status) -> bool| {
        results.iter().filter(|result| is_kind(&result.status)).count()
    };
    let totals = format!(
        r#"name="megascope" tests="{}" failures="{}" errors="{}" time="{:.3}""#,
        results.len(),
        count(|status| matches!(status, Status::Failed(_))),
        count(|status| matches!(status, Status::Invalid(_))),
        results.iter().map(|result| result.duration.as_secs_f64()).sum::<f64>(),
    );
    let cases: String = results.iter().map(test_case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n<testsuite {totals}>\n{cases}</testsuite>\n</testsuites>\n"
    )
}

fn test_case(result: &CaseResult) -> String {
    let element = |tag: &str, text: &str| {
        format!(
            r#"<{tag} message="{}">{}</{tag}>"#,
            Escaped(text.lines().next().unwrap_or_default()),
            Escaped(text)
        )
    };
    let mut body = match &result.status {
        Status::Passed => String::new(),
        Status::Failed(failures) => element("failure", &failures.join("\n")),
        Status::Invalid(cause) => element("error", cause),
    };
    if !result.warnings.is_empty() {
        body += &format!("<system-err>{}</system-err>", Escaped(&result.warning_lines()));
    }
    let file = result.file.to_string_lossy();
    let seconds = result.duration.as_secs_f64();
    let name = Escaped(&result.name);
    let file = Escaped(&file);
    format!(
        "<testcase name=\"{name}\" classname=\"{file}\" file=\"{file}\" time=\"{seconds:.3}\">{body}</testcase>\n"
    )
}
