//! Each topic that a page names after "Checked by" is a filter that matches some scenario.

use std::fs;

use physics_conformance::{Fallible, Suite};

#[test]
fn every_topic_that_a_page_names_exists() -> Fallible {
    let mut topics = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "md") {
            let page = fs::read_to_string(path)?.replace("\r\n", "\n");
            let claims = page.split("\n\n").filter(|text| text.starts_with("Checked by"));
            let words = claims.flat_map(|claim| claim.split('`'));
            topics.extend(words.filter(|word| word.ends_with('/')).map(str::to_owned));
        }
    }
    assert!(!topics.is_empty());
    Ok(Suite::standard().filtered(topics).map(drop)?)
}
