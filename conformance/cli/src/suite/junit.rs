//! The results as JUnit XML: a test suite for each backend, and a test case for each scenario and
//! each property.

use std::io;

use physics_conformance::properties::Rate;
use physics_conformance::{Check, Outcome, ScenarioResult};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Findings, text};
use crate::properties::text::explanation;

type Xml = Writer<Vec<u8>>;

/// A known deviation or failure passes. Its cause is in the case's output.
struct Case {
    name: &'static str,
    backend: &'static str,
    class: String,
    failures: Vec<String>,
    output: Vec<String>,
}

impl From<&ScenarioResult> for Case {
    fn from(result: &ScenarioResult) -> Self {
        Self {
            name: result.scenario,
            backend: result.backend,
            class: result.tier.to_string(),
            failures: text::failures(result),
            output: result.checks.iter().map(Check::to_string).collect(),
        }
    }
}

impl From<&Rate> for Case {
    fn from(rate: &Rate) -> Self {
        Self {
            name: rate.property.name(),
            backend: rate.backend,
            class: "property".to_owned(),
            failures: if rate.outcome == Outcome::Fail { explanation(rate) } else { Vec::new() },
            output: explanation(rate),
        }
    }
}

pub fn render(Findings { report, properties, backends, .. }: &Findings) -> io::Result<Vec<u8>> {
    let cases = report.results.iter().map(Case::from).chain(properties.iter().map(Case::from));
    let cases = Vec::from_iter(cases);
    let all = Vec::from_iter(&cases);
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    group(&mut xml, "testsuites", "conformance", &all, |xml| {
        backends.iter().try_for_each(|backend| {
            let own: Vec<_> = all.iter().copied().filter(|own| own.backend == *backend).collect();
            group(xml, "testsuite", backend, &own, |xml| {
                own.iter().try_for_each(|own| case(xml, own))
            })
        })
    })?;
    xml.get_mut().push(b'\n');
    Ok(xml.into_inner())
}

fn group(
    xml: &mut Xml,
    tag: &str,
    name: &str,
    cases: &[&Case],
    content: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let failures = cases.iter().filter(|case| !case.failures.is_empty()).count();
    let (tests, failures) = (cases.len().to_string(), failures.to_string());
    let attributes = [("name", name), ("tests", &tests), ("failures", &failures), ("errors", "0")];
    xml.create_element(tag).with_attributes(attributes).write_inner_content(content).map(drop)
}

fn case(xml: &mut Xml, Case { name, backend, class, failures, output }: &Case) -> io::Result<()> {
    let class = format!("{backend}.{class}");
    let element = xml.create_element("testcase");
    let element = element.with_attributes([("name", *name), ("classname", &class)]);
    element.write_inner_content(|xml| {
        if let Some(first) = failures.first() {
            xml.create_element("failure")
                .with_attribute(("message", legal(first).as_str()))
                .write_text_content(BytesText::new(&legal(&failures.join("\n"))))?;
        }
        let output = legal(&output.join("\n"));
        xml.create_element("system-out").write_text_content(BytesText::new(&output)).map(drop)
    })?;
    Ok(())
}

/// XML has no way at all to write most control characters, and a panic's message may hold any.
fn legal(text: &str) -> String {
    let illegal = |character: char| {
        (character.is_control() && character != '\n')
            || matches!(character, '\u{FFFE}' | '\u{FFFF}')
    };
    text.replace(illegal, "\u{FFFD}")
}
