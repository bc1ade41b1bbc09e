//! The results as JUnit XML, which CI servers show as tests.

use super::Case;

pub(super) fn xml(cases: &[Case]) -> String {
    let errors = cases.iter().filter(|case| case.verdict.is_err()).count();
    let failures =
        cases.iter().flat_map(|case| &case.verdict).filter(|verdict| verdict.grade.is_failure()).count();
    let (tests, time) = (cases.len(), cases.iter().map(|case| case.took.as_secs_f64()).sum::<f64>());
    let totals = format!(
        r#"name="legwork check" tests="{tests}" failures="{failures}" errors="{errors}" time="{time:.3}""#
    );
    let cases: String = cases.iter().map(test_case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

fn test_case(Case { path, verdict, took }: &Case) -> String {
    let element = |name: &str, message: &str, text: &str| {
        format!(r#"<{name} message="{}">{}</{name}>"#, escaped(message), escaped(text))
    };
    let inner = match verdict {
        Ok(verdict) if verdict.grade.is_failure() => {
            element("failure", &verdict.summary, &verdict.details.join("\n"))
        }
        Ok(verdict) if verdict.summary.is_empty() => String::new(),
        Ok(verdict) => format!(
            "<system-out>{}\n{}</system-out>",
            escaped(&verdict.summary),
            escaped(&verdict.details.join("\n"))
        ),
        Err(error) => {
            let text = error.render(false);
            element("error", text.lines().next().unwrap_or_default(), &text)
        }
    };
    let (name, time) = (escaped(&path.to_string_lossy()), took.as_secs_f64());
    format!(
        "    <testcase classname=\"legwork\" name=\"{name}\" file=\"{name}\" time=\"{time:.3}\">{inner}</testcase>\n"
    )
}

/// Text for an attribute or an element. What XML 1.0 cannot hold at all becomes U+FFFD.
fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for letter in text.chars() {
        match letter {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '"' => safe.push_str("&quot;"),
            '\n' | '\t' => safe.push(letter),
            ..' ' | '\u{FFFE}' | '\u{FFFF}' => safe.push('\u{FFFD}'),
            _ => safe.push(letter),
        }
    }
    safe
}
