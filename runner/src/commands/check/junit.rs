//! The results as JUnit XML, which CI servers show as tests.

use legwork_stage::{Error, Result};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::Case;

const NAME: &str = "legwork check";

pub(super) fn xml(cases: &[Case]) -> Result<String> {
    let (mut report, mut suite) = (Report::new(NAME), TestSuite::new(NAME));
    let time = cases.iter().map(|case| case.took).sum();
    suite.set_time(time).add_test_cases(cases.iter().map(test_case));
    let xml = report.set_time(time).add_test_suite(suite).to_string().map_err(Error::new)?;
    // A name may hold these two, which XML cannot, and which quick-junit lets through.
    Ok(xml.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}"))
}

fn test_case(Case { path, verdict, took }: &Case) -> TestCase {
    let name = path.to_string_lossy();
    let mut case = TestCase::new(&name, TestCaseStatus::success());
    case.set_classname("legwork").set_time(*took).extra.insert("file".into(), name.into());
    match verdict {
        Ok(verdict) if verdict.grade.is_failure() => {
            case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            case.status.set_message(&verdict.summary).set_description(verdict.details.join("\n"));
        }
        Ok(verdict) if verdict.summary.is_empty() => {}
        Ok(verdict) => {
            _ = case.set_system_out(format!("{}\n{}", verdict.summary, verdict.details.join("\n")))
        }
        Err(error) => {
            let text = error.render(false);
            case.status = TestCaseStatus::non_success(NonSuccessKind::Error);
            case.status.set_message(text.lines().next().unwrap_or_default()).set_description(&text);
        }
    }
    case
}
