//! A case that runs in another process, which may be another build of this program.
//!
//! The child writes a line when it is ready. For each line that it reads it takes a turn and
//! writes another. At the end of its input it writes its trial as JSON.

use std::io::{BufRead, BufReader, Write, stdin, stdout};
use std::path::Path;
use std::process::{self, ChildStdin, ChildStdout, Command, Stdio};

use physics_bench_scenes::Scene;

use crate::Result;
use crate::memory::PeakMemory;
use crate::trial::{Case, Local, Runner, Trial};

pub struct Child {
    process: process::Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Child {
    pub fn start<'a>(case: &Case, program: &Path) -> Result<Box<dyn Runner + 'a>> {
        let mut process = Command::new(program)
            .args([case.benchmark.name, "--child", "--engine", &case.engine.name()])
            .args(["--threads", &case.threads.to_string(), "--steps", &case.steps.to_string()])
            .args(case.profiled.then_some("--profile"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot run {}: {error}", program.display()))?;
        let (requests, replies) = process.stdin.take().zip(process.stdout.take()).expect("piped");
        let mut child = Self { process, requests, replies: BufReader::new(replies) };
        child.await_reply()?;
        Ok(Box::new(child))
    }

    fn await_reply(&mut self) -> Result<()> {
        if self.replies.read_line(&mut String::new())? == 0 {
            return Err(format!("the other process failed: {}", self.process.wait()?).into());
        }
        Ok(())
    }
}

impl Runner for Child {
    fn take_turn(&mut self) -> Result<()> {
        writeln!(self.requests)?;
        self.await_reply()
    }

    fn finish(mut self: Box<Self>) -> Result<Trial> {
        drop(self.requests);
        let trial = serde_json::from_reader(self.replies)?;
        self.process.wait()?;
        Ok(trial)
    }
}

/// Runs `case` as the child process.
pub fn serve(case: &Case, scene: &Scene) -> Result<()> {
    let peak = PeakMemory::start();
    let mut runner = Local::start(case, scene)?;
    writeln!(stdout())?;
    for request in stdin().lines() {
        request?;
        runner.take_turn()?;
        writeln!(stdout())?;
    }
    let peak_mb = peak.and_then(|peak| peak.peak());
    Ok(serde_json::to_writer(stdout(), &Trial { peak_mb, ..runner.finish()? })?)
}
