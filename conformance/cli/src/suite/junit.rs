//! The results as JUnit XML: a test suite for each backend, and a test case for each scenario.

use std::io;

use physics_conformance::{Check, Outcome, ScenarioResult};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Findings, text};

type Xml = Writer<Vec<u8>>;

pub fn render(Findings { report, backends, .. }: &Findings) -> io::Result<Vec<u8>> {
    let all: Vec<_> = report.results.iter().collect();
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
    results: &[&ScenarioResult],
    content: impl FnOnce(&mut Xml) -> io::Result<()>,
) -> io::Result<()> {
    let failures = results.iter().filter(|result| result.outcome == Outcome::Fail).count();
    let (tests, failures) = (results.len().to_string(), failures.to_string());
    let attributes = [("name", name), ("tests", &tests), ("failures", &failures), ("errors", "0")];
    xml.create_element(tag).with_attributes(attributes).write_inner_content(content).map(drop)
}

/// A known deviation passes. Its cause is in the case's output, with all the other checks.
fn case(xml: &mut Xml, result: &ScenarioResult) -> io::Result<()> {
    let class = format!("{}.{}", result.backend, result.tier);
    let element = xml.create_element("testcase");
    let element = element.with_attributes([("name", result.scenario), ("classname", &class)]);
    element.write_inner_content(|xml| {
        let failures = text::failures(result);
        if let Some(first) = failures.first() {
            xml.create_element("failure")
                .with_attribute(("message", legal(first).as_str()))
                .write_text_content(BytesText::new(&legal(&failures.join("\n"))))?;
        }
        let checks: Vec<_> = result.checks.iter().map(Check::to_string).collect();
        let checks = legal(&checks.join("\n"));
        xml.create_element("system-out").write_text_content(BytesText::new(&checks)).map(drop)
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
