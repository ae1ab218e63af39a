//! What can be opened.

use std::path::{Path, PathBuf};

use physics_bench_scenes::{BENCHMARKS, Benchmark};
use physics_conformance::{Scenario, Suite};

use crate::demos::{DEMOS, Demo};

/// One thing to open.
#[derive(Clone)]
pub enum Subject {
    Demo(&'static Demo),
    Bench(&'static Benchmark),
    Scenario(Scenario),
    File(PathBuf),
}

impl Subject {
    pub fn name(&self) -> String {
        match self {
            Self::Demo(demo) => format!("demo/{}", demo.name),
            Self::Bench(benchmark) => format!("bench/{}", benchmark.name),
            Self::Scenario(scenario) => scenario.name().to_owned(),
            Self::File(path) => path.display().to_string(),
        }
    }

    pub fn description(&self) -> &'static str {
        match self {
            Self::Demo(demo) => demo.description,
            Self::Bench(_) => "A scene of the benchmarks.",
            Self::Scenario(scenario) => scenario.description(),
            Self::File(_) => "A file.",
        }
    }
}

/// The demos, the bench scenes and the scenarios, in that order.
pub struct Catalogue(Vec<Subject>);

impl Catalogue {
    pub fn new() -> Self {
        let mut subjects: Vec<_> = DEMOS.iter().map(Subject::Demo).collect();
        subjects.extend(BENCHMARKS.iter().map(Subject::Bench));
        subjects.extend(Suite::standard().scenarios().cloned().map(Subject::Scenario));
        Self(subjects)
    }

    pub fn first(&self) -> Subject {
        self.0[0].clone()
    }

    /// The subjects that have every word of `query` in their name or description. A file at that
    /// path comes first, then an exact name, then the matches in the name alone.
    pub fn search(&self, query: &str) -> Vec<Subject> {
        let lowered = query.trim().to_lowercase();
        let has_words = |text: &str| lowered.split_whitespace().all(|word| text.contains(word));
        let mut found = self.0.clone();
        found.retain(|it| has_words(&format!("{} {}", it.name(), it.description().to_lowercase())));
        found.sort_by_cached_key(|it| (it.name() != lowered, !has_words(&it.name())));
        if Path::new(query).is_file() {
            found.insert(0, Subject::File(query.into()));
        }
        found
    }

    /// What an argument on the command line means.
    pub fn resolve(&self, argument: &Path) -> Result<Subject, String> {
        // A pipe is no file, but can be read. A folder may well share a topic's name.
        if argument.exists() && !argument.is_dir() {
            return Ok(Subject::File(argument.to_owned()));
        }
        self.search(&argument.to_string_lossy()).into_iter().next().ok_or_else(|| {
            format!("{argument:?} is no file, and matches nothing that `playground --list` shows")
        })
    }

    /// The subject `offset` places after `subject`, wrapping round. A file's neighbour is the first
    /// subject.
    pub fn neighbour(&self, subject: &Subject, offset: isize) -> Subject {
        let name = subject.name();
        let place = self.0.iter().position(|other| other.name() == name);
        let place = place.map_or(0, |place| place as isize + offset);
        self.0[place.rem_euclid(self.0.len() as isize) as usize].clone()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn everything_is_listed_and_opens_by_its_name() {
        let catalogue = Catalogue::new();
        let names: HashSet<_> = catalogue.search("").iter().map(Subject::name).collect();
        let scenarios = Suite::standard().scenarios().count();
        assert_eq!(names.len(), DEMOS.len() + BENCHMARKS.len() + scenarios);
        for name in names {
            assert_eq!(catalogue.resolve(name.as_ref()).unwrap().name(), name);
        }
    }

    #[test]
    fn words_match_in_any_order_and_case() {
        let catalogue = Catalogue::new();
        assert_eq!(catalogue.search("CAR demo")[0].name(), "demo/car");
        assert_eq!(catalogue.search("demo handbrake")[0].name(), "demo/car");
        assert!(catalogue.resolve("missing.glb".as_ref()).is_err_and(|it| it.contains("--list")));
    }

    #[test]
    fn a_path_finds_its_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let found = Catalogue::new().search(file.path().to_str().unwrap());
        assert!(matches!(&found[..], [Subject::File(path)] if path == file.path()));
    }

    #[test]
    fn neighbours_wrap_round() {
        let catalogue = Catalogue::new();
        let last = catalogue.neighbour(&catalogue.first(), -1);
        assert!(matches!(last, Subject::Scenario(_)));
        assert_eq!(catalogue.neighbour(&last, 1).name(), "demo/yard");
    }
}
