//! The report: one HTML file that holds its data, styles and scripts, which are in `page/`.

mod camera;
mod film;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Serialize, Serializer};
use serde_json::json;

pub use self::camera::Camera;
pub use self::film::Film;
use crate::failure::Failure;
use crate::output::{self, Destination};

macro_rules! modules {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../page/src/", $name)))),*] };
}

const MODULES: &[(&str, &str)] = &modules![
    "compare.js",
    "differences.js",
    "dom.js",
    "film.js",
    "filters.js",
    "framing.js",
    "legend.js",
    "main.js",
    "maths.js",
    "matrix.js",
    "meshes.js",
    "orbit.js",
    "pair.js",
    "plot.js",
    "properties.js",
    "renderer.js",
    "replay.js",
    "scenario.js",
    "shaders.js",
    "stage.js",
    "subject.js",
    "suite.js"
];

/// Where the page goes.
pub struct PageFile(Destination);

impl PageFile {
    /// Reserves the page in `folder`, if there is one. It must not be one of the command's
    /// `others`.
    pub fn reserve(
        folder: Option<&Path>,
        others: [(Option<&Path>, &str); 2],
    ) -> Result<Option<Self>, Failure> {
        let Some(folder) = folder else { return Ok(None) };
        let file = Destination::reserve_in(folder, "index.html")?;
        for (other, role) in others {
            other.map_or(Ok(()), |other| file.refuse_same_file(other, role))?;
        }
        Ok(Some(Self(file)))
    }

    pub fn write(self, data: &impl Serialize) -> Result<(), Failure> {
        let path = self.0.path().to_owned();
        self.0.write(render(data).map(String::into_bytes))?;
        output::tell("report", path.display());
        Ok(())
    }
}

fn render(data: &impl Serialize) -> io::Result<String> {
    let imports = BTreeMap::from_iter(MODULES.iter().map(|(name, code)| {
        (format!("report/{name}"), format!("data:text/javascript;base64,{}", BASE64.encode(code)))
    }));
    // Escaping `<` keeps a name in the data from ending its script element.
    let data = serde_json::to_string(data)?.replace('<', "\\u003c");
    Ok(format!(
        include_str!("../../page/index.html"),
        style = include_str!("../../page/style.css"),
        imports = json!({ "imports": imports }),
        data = data,
    ))
}

/// Returns a page's `data` as JSON. If `SAMPLE_PAGES` names a folder, it also writes the page to
/// `name` in there: the browser tests open pages that the built-in engines give no cause for.
#[cfg(test)]
pub fn sample(name: &str, data: &impl Serialize) -> serde_json::Value {
    if let Some(folder) = std::env::var_os("SAMPLE_PAGES") {
        let file = Destination::reserve_in(&Path::new(&folder).join(name), "index.html");
        PageFile(file.unwrap()).write(data).unwrap();
    }
    serde_json::to_value(data).unwrap()
}

/// A bulky part of the data, which the page unpacks when it is shown: JSON, deflated, as base64.
pub struct Packed(Vec<u8>);

impl Packed {
    pub fn new(value: &impl Serialize) -> Self {
        let json = serde_json::to_vec(value).expect("numbers, text and lists are always JSON");
        Self(miniz_oxide::deflate::compress_to_vec_zlib(&json, 6))
    }
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64.encode(&self.0))
    }
}
