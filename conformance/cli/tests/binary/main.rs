//! The `conformance` binary, run as a user runs it, on scenes that the tests write.

#![cfg(any(feature = "native", feature = "rapier", feature = "ode"))]

mod compare;
mod diff;
mod models;
#[cfg(target_os = "linux")]
mod oversized;
mod properties;
mod report;
mod scenarios;
mod scenes;
mod simulate;

use std::fs;
use std::process::Command;

use physics_api::AnyWorld;
use serde_json::Value;
use tempfile::TempDir;

const BACKENDS: &[&str] = AnyWorld::BACKENDS;

/// Save files and recordings that the first release wrote.
const FIXTURES: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../physics-api/tests/files/fixtures");

/// An empty folder to run the binary in.
struct Folder(TempDir);

/// The exit status and the output of a run.
#[derive(Debug)]
struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder that holds `scene.gltf`.
    fn with(scene: &Value) -> Self {
        let folder = Self::new();
        folder.write("scene.gltf", &scene.to_string());
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(name)).ok()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name).unwrap()).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_conformance"));
        command.args(arguments).current_dir(&self.0);
        command.env_remove("PHYSICS_BACKEND").env_remove("CLICOLOR_FORCE");
        command
    }

    fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// The standard output of a run that must end well, with nothing on standard error.
    #[track_caller]
    fn output(&self, arguments: &[&str]) -> String {
        let run = self.run(arguments);
        assert_eq!((run.status, run.err.as_str()), (Some(0), ""), "{}", run.out);
        run.out
    }

    /// The run must end with status 2 and these `words`, before it has printed anything.
    #[track_caller]
    fn assert_refused(&self, arguments: &[&str], words: &str) {
        let run = self.run(arguments);
        assert!(run.status == Some(2) && run.out.is_empty() && run.err.contains(words), "{run:?}");
    }
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), out, err }
    }

    /// Runs `command` with a standard output whose reader has closed the pipe.
    fn unread(command: &mut Command) -> Self {
        let (_, writer) = std::io::pipe().unwrap();
        Self::of(command.stdout(writer))
    }
}
